from dissensus.cli import main

main()

"""Why people disagree. docs/diagnosis.md has the methods and their sources."""

"""Ways to turn an item's answers into one label. docs/consensus.md has the models and their sources."""

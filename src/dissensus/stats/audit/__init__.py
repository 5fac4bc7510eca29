"""Who is careless, who differs, and which labels to check. docs/diagnosis.md has the methods."""

"""The store, assignment, quality checks and review. The only room with SQL."""

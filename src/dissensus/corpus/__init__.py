"""From documents to sentences and triggers."""

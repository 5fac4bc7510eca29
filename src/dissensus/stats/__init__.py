"""Agreement, consensus, audit, diagnosis and scoring."""

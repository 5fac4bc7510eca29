"""Jobs that cross rooms. Each command is one function here."""

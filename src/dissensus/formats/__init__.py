"""One file for each outside format, to or from Annotations."""

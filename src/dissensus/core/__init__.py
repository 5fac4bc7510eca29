"""Annotations, the codebook, rules and errors. No I/O."""

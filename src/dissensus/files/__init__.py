"""Bytes to text and tables, and atomic writes."""

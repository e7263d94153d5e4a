"""Compact encodings of numbers and strings, from which the index's structures are made."""

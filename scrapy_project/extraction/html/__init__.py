"""Reads HTML: lexbor parses it, `kernels` turn the tree into lines of text, and `reader` makes the record."""

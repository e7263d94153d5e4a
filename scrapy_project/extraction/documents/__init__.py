"""Readers for what is not HTML. A module named for a file type has `read(body, content_type) -> Draft`."""

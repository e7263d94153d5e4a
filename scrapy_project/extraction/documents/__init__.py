"""Readers for what is not HTML. Each gathers a `DocumentText`, and is listed in `formats.py`."""

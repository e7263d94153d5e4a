"""The search site and its API. It turns requests into calls on `SearchEngine`, which does the searching."""

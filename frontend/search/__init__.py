"""Parsing, matching, ranking, snippets, spelling and the cache, behind `SearchEngine`."""

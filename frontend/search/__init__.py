"""Search. A query is parsed, matched, ranked and presented, in that order: start at `searcher.py`."""

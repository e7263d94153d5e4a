"""Step 3, rank: the top k of the matching documents, in order."""

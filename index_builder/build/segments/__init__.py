"""Step 1: each batch of records becomes a segment, whose text is numbers in a dictionary of its own."""

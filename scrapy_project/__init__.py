"""URLs in, page records out. Storing and indexing them is left to `index_builder`."""

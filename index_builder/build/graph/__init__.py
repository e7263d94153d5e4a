"""Step 3: what pages say of each other: copies, repeated lines, PageRank and link texts."""

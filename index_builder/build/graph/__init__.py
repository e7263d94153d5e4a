"""Step 3: what pages say of each other: copies, templates, quotations, PageRank and link texts."""

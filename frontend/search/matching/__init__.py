"""Step 2, match: which documents satisfy a query, and where its words stand in them."""

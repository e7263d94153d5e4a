"""Step 1, parse: typed text in, a query tree out."""

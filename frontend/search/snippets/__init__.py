"""Step 4, present: ranked documents become hits, with titles, snippets and highlights."""

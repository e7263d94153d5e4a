"""Step 2: each distinct chunk of the merged dictionary is analyzed once, and gets its terms and tokens."""

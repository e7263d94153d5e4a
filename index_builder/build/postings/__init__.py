"""Step 4: passes over the segments write the stored text, and invert it into posting lists."""

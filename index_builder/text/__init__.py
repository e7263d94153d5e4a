"""Text in, words out: the one analysis that pages and queries share."""

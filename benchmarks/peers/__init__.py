"""The other engines and crawlers, each set up as its own documentation advises."""

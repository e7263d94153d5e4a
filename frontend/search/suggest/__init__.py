"""Corrections and completions. They offer only words and titles that a search would find."""

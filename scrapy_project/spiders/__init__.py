"""The spider, kept thin: `fetching` gets each outcome and `turns` decides what comes next."""

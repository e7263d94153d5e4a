"""One run of a crawl on a collection: its options, its draft, the refresh, and the report."""

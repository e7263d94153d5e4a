"""What a crawl stores: records, the journal and generations. The index files are left to `format`."""

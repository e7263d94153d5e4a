"""Requests in, responses out, within the crawl's limits and manners. Nothing here knows about the pool."""

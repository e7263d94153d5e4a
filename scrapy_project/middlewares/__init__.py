"""One rule a file, applied to every request: pages, redirects, robots.txt and sitemaps alike."""

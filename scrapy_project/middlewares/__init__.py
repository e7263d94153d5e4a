"""`order` is a spider middleware. The others are downloader middlewares, with one rule for requests in each."""

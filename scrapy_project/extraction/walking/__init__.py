"""One compiled walk over a parsed page, which lays its text out in lines and notes what stands on each.

It fills a `Sheet`, and leaves to `layout` what the notes mean. Every write checks for room, since the page
may be hostile.
"""

"""The kernels that read a parsed page: `walk` lays its text out in lines, and `boilerplate` judges those.

The walk fills a `Sheet`. Every write to that checks for room, since the page may be hostile.
"""

"""The kernels that read a parsed page: `walk` lays its text out in lines, and `boilerplate` judges those.

The walk fills `ParseBuffers`. Every write to them checks its bounds, since the page may be hostile.
"""

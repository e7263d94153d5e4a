"""Orbweb measured beside its peers: `python -m benchmarks [NAME...]`.

Each module here is one benchmark, with a `run()` that prints Markdown. `harness` has what they share, and
`peers` the other engines. Inputs are made once and kept in `benchmarks/work/`.
"""

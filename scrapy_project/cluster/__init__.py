"""Fetching and building on a Dask cluster. The pool and the journal stay with the command that was run."""

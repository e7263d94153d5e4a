"""The crawl's other processes. All are forks of one server, so Numba and the kernels are loaded only once."""

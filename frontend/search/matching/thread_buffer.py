"""Buffers that kernels fill, kept for each thread. Their sizes depend neither on the index nor on the query."""

import threading

import numpy as np

from index_builder.arrays import Array


class ThreadBuffer(threading.local):
    def __init__(self, shape: int | tuple[int, int], dtype: type[np.generic] = np.int64) -> None:
        self.array: Array = np.zeros(shape, dtype)

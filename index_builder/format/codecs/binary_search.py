"""Binary search in kernels."""

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined


@inlined
def lower_bound(rising: Array, low: int, high: int, value: int) -> int:
    """The first place from `low` on that has at least `value`, or `high` if none before it has."""
    while low < high:
        middle = low + high >> 1
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low

"""UTF-8 in kernels, which see text as bytes."""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined, wide


@inlined
def decode_character(text: Array, at: int, end: int) -> tuple[int, int]:
    """The code point that starts at `at`, and where the next one starts. Nothing past `end` is read."""
    point, after = wide(text[np.uintp(at)]), at + 1
    if point >= 0xC0:
        size = 2 + (point >= 0xE0) + (point >= 0xF0)
        point &= 0x7F >> size
        while after < at + size and after < end:
            point = point << 6 | text[after] & 0x3F
            after += 1
    return point, after

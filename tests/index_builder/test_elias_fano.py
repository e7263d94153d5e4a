import numpy as np
import pytest

from index_builder.format.codecs.elias_fano import EliasFanoLists, append, decode, seek, shape_of
from index_builder.jit.instructions import PADDING
from index_builder.jit.kernels import kernel


@kernel
def append_all(data, cursors, values):
    for value in values:
        append(data, cursors, 0, value)


@kernel
def read_range(lists, low, high, out):
    shape = shape_of(lists, 0)
    first, bucket, _ = seek(lists.data, shape, low, 0, 0)
    count = seek(lists.data, shape, high, first, bucket)[0] - first
    decode(lists.data, shape, first, bucket, count, out)
    return first, count


@pytest.mark.parametrize("universe", [1, 2, 63, 256, 257, 5_000, 1_000_000, 1 << 40])
@pytest.mark.parametrize("length", [0, 1, 7, 300, 6_000])
def test_any_range_reads_back(universe, length):
    random = np.random.default_rng(length)
    clustered = random.integers(0, max(universe // 100, 1), length // 2)
    values = np.sort(np.append(clustered, random.integers(0, universe, length - len(clustered))))
    lists, cursors = EliasFanoLists.planned(np.array([length]), universe).allocate_part(0, 1)
    append_all(lists.data, cursors, values)
    lists = lists._replace(data=np.pad(lists.finished(), (0, len(PADDING))))

    out = np.empty(length, np.int64)
    for low, high in [[0, universe], *np.sort(random.integers(0, universe + 1, (100, 2))).tolist()]:
        first, count = read_range(lists, low, high, out)
        assert first == (values < low).sum()
        assert out[:count].tolist() == values[(values >= low) & (values < high)].tolist()

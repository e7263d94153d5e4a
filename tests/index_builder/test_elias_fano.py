import numpy as np
import pytest

from index_builder.format.container import FILE_NAME, Container, ContainerWriter
from index_builder.format.elias_fano import Lists, read_list, read_range, write_list


@pytest.mark.parametrize("universe", [1, 2, 63, 256, 257, 5_000, 1_000_000, 1 << 40])
@pytest.mark.parametrize("length", [0, 1, 7, 300, 6_000])
def test_any_range_reads_back(tmp_path, universe, length):
    random = np.random.default_rng(length)
    clustered = random.integers(0, max(universe // 100, 1), length // 2)
    values = np.sort(np.append(clustered, random.integers(0, universe, length - len(clustered))))
    with (tmp_path / FILE_NAME).open("wb") as file:
        writer = ContainerWriter(file)
        write_list(writer, "list", values, universe)
        writer.finish()
    lists = Lists.read(Container(tmp_path), "list")

    assert read_list(lists, 0).tolist() == values.tolist()
    out = np.empty(length, np.int64)
    for low, high in np.sort(random.integers(0, universe + 1, (100, 2))).tolist():
        first, count = read_range(lists, 0, low, high, out)
        assert first == (values < low).sum()
        assert out[:count].tolist() == values[(values >= low) & (values < high)].tolist()

import os
import subprocess
import sys

import numpy as np

from index_builder.jit.kernels import query_kernel


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    blocked = {"XDG_CACHE_HOME": str(tmp_path / "file" / "cache"), "HOME": str(tmp_path / "file")}
    program = "from index_builder.text.chunks import chunks_of; print(chunks_of('a b'))"
    run = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | blocked, capture_output=True, text=True
    )
    assert run.stdout == "['a', 'b']\n"
    assert "every time" in run.stderr


def test_kernels_run_though_the_disk_has_no_room_for_them(tmp_path):
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100));"
        "from index_builder.text.chunks import chunks_of; print(chunks_of('a b'))"
    )
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.stdout == "['a', 'b']\n", done.stderr


@query_kernel
def total(numbers):
    found = 0
    for number in numbers:
        found += number
    return found


def test_a_query_kernel_takes_items_of_another_width():
    assert [total(np.array([1, 2, 3], dtype)) for dtype in (np.int32, np.int64, np.int32)] == [6, 6, 6]

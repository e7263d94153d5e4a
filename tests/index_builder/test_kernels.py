import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from index_builder.jit.kernels import inlined, kernel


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


@kernel
def total(numbers):
    found = 0
    for number in numbers:
        found += number
    return found


def test_a_kernel_takes_arrays_of_any_type_and_stride():
    numbers = np.arange(6, dtype=np.int32)
    arrays = numbers, numbers[::2], numbers.astype(np.float32), numbers.astype(np.int64)
    assert [total(array) for array in arrays] == [15, 6, 15, 15]


@pytest.fixture
def project(tmp_path):
    """A kernel in a subfolder, whose constant comes from another folder by way of a third."""
    files = {
        "app/deep/er/loop.py": "from index_builder.jit.kernels import kernel\n"
        "from ...shared import (  # a comment\n    other,\n    steps,\n)\n"
        "@kernel\ndef step(number):\n    return number + steps.STEP\n",
        "app/shared/steps.py": "import numpy, constants\nSTEP = 2 * constants.UNIT\n",
        "app/shared/other.py": "",
        "app/deep/er/unrelated.py": "",
        "constants.py": "UNIT = 1\n",
    }
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)
    return tmp_path


def run_step(project):
    """The kernel's result, and whether it had to be compiled."""
    (project / "cache/orbweb/last-compile").unlink(missing_ok=True)
    done = subprocess.run(
        [sys.executable, "-Bc", "from app.deep.er.loop import step; print(step(0))"],
        cwd=project,
        env=os.environ | {"XDG_CACHE_HOME": str(project / "cache")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "Compiling" in done.stderr


def test_a_kernel_is_compiled_again_only_when_a_source_that_it_imports_changes(project):
    assert run_step(project) == (2, True)
    (project / "app/deep/er/unrelated.py").write_text("EDITED = True\n")
    assert run_step(project) == (2, False)
    (project / "constants.py").write_text("UNIT = 5\n")
    assert run_step(project) == (10, True)


def test_a_damaged_file_in_the_cache_is_a_miss_and_is_written_again(project):
    run_step(project)
    for damage in (lambda _: b"", lambda data: data[:-900], lambda data: data[:900] + b"?" * 8 + data[908:]):
        for path in filter(Path.is_file, (project / "cache").rglob("*")):
            path.write_bytes(damage(path.read_bytes()))
        assert run_step(project) == (2, True)
    assert run_step(project) == (2, False)


def test_two_processes_compile_a_kernel_once_and_clear_what_older_versions_left(project):
    kernels = project / "cache/orbweb/kernels"
    for name in ("0123abcd/walk.nbc", "unused", "recent"):
        (kernels / name).parent.mkdir(parents=True, exist_ok=True)
        (kernels / name).touch()
    os.utime(kernels / "unused", (0, 0))
    program = "from app.deep.er.loop import step; step(0); print(len(step.stats.cache_misses))"
    options = {"cwd": project, "env": os.environ | {"XDG_CACHE_HOME": str(project / "cache")}, "text": True}
    both = [
        subprocess.Popen([sys.executable, "-Bc", program], stdout=subprocess.PIPE, **options) for _ in "ab"
    ]
    assert sorted(process.communicate()[0] for process in both) == ["0\n", "1\n"]
    assert sorted(path.name.partition("-")[0] for path in kernels.iterdir()) == [
        "app.deep.er.loop.step",
        "recent",
    ]


@inlined
def swap(table, row, column):
    table[row, column], table[-1, 0] = table[-1, 0], table[row, column]


@kernel
def swap_and_add(table, row, column):
    swap(table, column=column, row=row)
    return table[row][np.uintp(0)] + table[row, -1]


def test_a_kernel_indexes_arrays_as_numpy_does():
    for row, column in product(range(-3, 3), range(-4, 4)):
        table, expected = (np.arange(12, dtype=np.int16).reshape(3, 4) for _ in "ab")
        expected[row, column], expected[-1, 0] = expected[-1, 0], expected[row, column]
        assert swap_and_add(table, row, column) == expected[row, 0] + expected[row, -1]
        assert table.tolist() == expected.tolist()


@kernel
def twice_the_total(numbers):
    return 2 * total(numbers)


def test_a_kernel_calls_one_that_python_has_called_too():
    assert (total(np.arange(4)), twice_the_total(np.arange(4))) == (6, 12)

import os
import subprocess
import sys


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    blocked = {"XDG_CACHE_HOME": str(tmp_path / "file" / "cache"), "HOME": str(tmp_path / "file")}
    program = "from index_builder.text.chunks import chunks_of; print(chunks_of('a b'))"
    run = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | blocked, capture_output=True, text=True
    )
    assert run.stdout == "['a', 'b']\n"
    assert "every time" in run.stderr

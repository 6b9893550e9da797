"""Each run is a process of its own, on a small tree that holds the real `core/jit.py`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from wardlight.core import jit

SOURCES = {
    "dose": "DOSE = 2",
    "inner": "from wardlight.core import dose\nfrom wardlight.core.jit import kernel\n"
    "@kernel()\ndef scaled(x): return x * dose.DOSE",
    "outer": "from wardlight.core.inner import scaled\nfrom wardlight.core.jit import kernel\n"
    "@kernel()\ndef total(x): return scaled(x) + 1",
    "unrelated": "",
    "__init__": "",
}


@pytest.fixture
def core(tmp_path):
    folder = tmp_path / "wardlight" / "core"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    shutil.copy(jit.__file__, folder)
    for name, source in SOURCES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(core, first="", **environment):
    """The kernel's answer, and whether it came from the cache."""
    code = f"from wardlight.core.outer import total\n{first}\n"
    code += "print(total(10), len(total.stats.cache_hits))"
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", code], cwd=core.parents[1], env=inherited | environment
    )
    answer, hits = map(int, printed.split())
    return answer, bool(hits)


@pytest.mark.slow
def test_a_kernel_is_compiled_again_only_when_something_that_it_imports_changes(core):
    assert run(core) == (21, False)
    (core / "unrelated.py").write_text("DOSE = 5")
    assert run(core) == (21, True)
    (core / "dose.py").write_text("DOSE = 3")
    assert run(core) == (31, False)


def test_kernels_run_with_no_folder_to_cache_them_in(core):
    # A file in a folder's place stops even an administrator from writing there.
    blocked = core / "__pycache__"
    blocked.touch()
    assert run(core, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (21, False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_kernels_run_when_the_disk_is_full(core):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert run(core, full) == (21, False)


def test_no_kernel_uses_numbas_own_cache():
    files = Path(jit.__file__).parent.rglob("*.py")
    assert [file.name for file in files if b"cache=True" in file.read_bytes()] == []

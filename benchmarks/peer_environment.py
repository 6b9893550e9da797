"""Run a peer that cannot share our packages, in an environment that is built on first use.

A peer NAME has `NAME-requirements.txt` and `NAME_worker.py` in this folder. The worker imports
nothing of ours. It reads JSON from standard input, and writes JSON to the file that it is given.
"""

import os
import subprocess
import sys
import tempfile
import venv
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

Result = TypeVar("Result")

HERE = Path(__file__).resolve().parent
# Threads on top of a peer's own jobs would be unfair to one side or the other.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@cache
def interpreter(peer: str) -> Path:
    """The peer's Python, under WARDLIGHT_<PEER> or else in the user's cache."""
    stated = os.environ.get(f"WARDLIGHT_{peer.upper()}")
    home = Path(stated or Path.home() / f".cache/wardlight-{peer}")
    requirements = HERE / f"{peer}-requirements.txt"
    python, installed = home / "bin/python", home / requirements.name
    if not (installed.exists() and installed.read_text() == requirements.read_text()):
        if sys.version_info[:2] != (3, 11):
            raise SystemExit(f"The pinned version of {peer} needs Python 3.11.")
        venv.create(home, with_pip=True)
        install = [python, "-m", "pip", "install", "--quiet", "-r", requirements]
        subprocess.run(install, check=True, stdout=sys.stderr)
        installed.write_text(requirements.read_text())
    return python


def run_worker(peer: str, task: Any, result_type: type[Result]) -> Result:
    """Arrays in `task` arrive as lists, with null for a missing value."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        done = subprocess.run(
            [interpreter(peer), "-I", HERE / f"{peer}_worker.py", result],
            input=msgspec.json.encode(task, enc_hook=lambda array: array.tolist()),
            cwd=folder,
            env=os.environ | _ONE_THREAD,
            capture_output=True,
        )
        if done.returncode:
            raise RuntimeError(f"{peer} failed:\n{done.stderr.decode()[-3000:]}")
        return msgspec.json.decode(result.read_bytes(), type=result_type)

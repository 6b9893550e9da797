"""Run PyCaret's `compare_models` on our rows, in an environment that is built on first use."""

import os
import subprocess
import sys
import tempfile
import venv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE / "pycaret-requirements.txt"
FOLDS = 10  # PyCaret's default, and ours


@dataclass(frozen=True)
class Pick:
    pick: str  # PyCaret's short name for the model
    models: int  # how many it compared
    seconds: float  # of `compare_models` alone
    risks: list[float]  # of the held-out rows


@cache
def interpreter() -> Path:
    """PyCaret's Python, under WARDLIGHT_PYCARET or else in the user's cache."""
    home = Path(os.environ.get("WARDLIGHT_PYCARET") or Path.home() / ".cache/wardlight-pycaret")
    python, installed = home / "bin/python", home / REQUIREMENTS.name
    if not (installed.exists() and installed.read_text() == REQUIREMENTS.read_text()):
        if sys.version_info[:2] != (3, 11):
            raise SystemExit("PyCaret 3.3.2 runs on nothing newer than Python 3.11.")
        venv.create(home, with_pip=True)
        install = [python, "-m", "pip", "install", "--quiet", "-r", REQUIREMENTS]
        subprocess.run(install, check=True, stdout=sys.stderr)
        installed.write_text(REQUIREMENTS.read_text())
    return python


def pycaret_pick(sample: Dataset, test: Ints, jobs: int = 1) -> Pick:
    """The model that PyCaret picks on the rows outside `test`, which is ascending."""
    task = {
        "X": sample.X,
        "y": sample.y,
        "patients": sample.patients,
        "categorical": sample.categorical,
        "test": test,
        "folds": FOLDS,
        "jobs": jobs,
    }
    # Folds fill the cores; OpenMP threads on top of them make its LightGBM many times slower.
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        done = subprocess.run(
            [interpreter(), "-I", HERE / "pycaret_worker.py", result],
            input=msgspec.json.encode(task, enc_hook=lambda array: array.tolist()),
            cwd=folder,
            env=os.environ | one_thread,
            capture_output=True,
        )
        if done.returncode:
            raise RuntimeError(f"PyCaret failed:\n{done.stderr.decode()[-3000:]}")
        return msgspec.json.decode(result.read_bytes(), type=Pick)

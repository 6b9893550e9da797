"""Time PyCaret's `compare_models` on our rows."""

from dataclasses import dataclass

from benchmarks.peer_environment import run_worker
from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset

FOLDS = 10  # PyCaret's default, and ours


@dataclass(frozen=True)
class Race:
    models: int  # how many it compared
    seconds: float  # of `compare_models` alone


def pycaret_race(sample: Dataset, test: Ints, jobs: int) -> Race:
    """On the rows outside `test`, which is ascending."""
    task = {
        "X": sample.X,
        "y": sample.y,
        "patients": sample.patients,
        "categorical": sample.categorical,
        "test": test,
        "folds": FOLDS,
        "jobs": jobs,
    }
    return run_worker("pycaret", task, Race)

"""Commands from start to exit, each in a new process, in processor time on one thread."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.datasets import simulated_sample
from benchmarks.harness import THREADS, duration, equal_threads, print_markdown
from benchmarks.released import CHECKOUT, COMMIT, released
from wardlight.core.models.logistic import PenalisedLogistic
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort

TURNS = 3
FOLDS = 10
HEADER = ("Work", "Time", "Against", "Its time", "Ratio", "Target")
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT")
# An installed package has its bytecode.
_ENV = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | dict.fromkeys(_THREADS, str(THREADS))
_READ_CSV = "import gc, sys, pandas; pandas.read_csv(sys.argv[1]); gc.freeze()"


def run(words: list[str], folder: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *words], cwd=folder, env=_ENV, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def in_turns(folder: Path, *commands: list[str]) -> list[float]:
    """Each one's median, after a turn that fills the caches."""
    _, *turns = ([run(each, folder) for each in commands] for _ in range(TURNS + 1))
    return [median(times) for times in zip(*turns, strict=True)]


def row(work: str, ours: float, peer: str, theirs: float, most: float | None = None) -> list[str]:
    ratio = ours / theirs
    verdict = f"at most {most:g}×, {'met' if ratio <= most else '**missed**'}" if most else ""
    return [work, duration(ours), peer, duration(theirs), f"{ratio:.2f}×", verdict]


def write_files(folder: Path) -> None:
    simulated_cohort(400).to_csv(folder / "cohort.csv", index=False)
    simulated_cohort(40, 1).drop(columns=OUTCOME).to_csv(folder / "ward.csv", index=False)
    tall = simulated_cohort(500_000).iloc[:, :13]
    tall.to_csv(folder / "tall.csv", index=False)
    tall.head(10).to_csv(folder / "short.csv", index=False)


def rows(folder: Path, release: Path) -> Iterator[list[str]]:
    now, then = str(CHECKOUT / "cli.py"), str(release / "cli.py")
    write_files(folder)
    readers = ([now, "inspect"], ["-c", _READ_CSV], [then, "inspect"])
    pairs = ([*reader, file] for reader in readers for file in ("short.csv", "tall.csv"))
    start, ours, its_start, pandas, old_start, old = in_turns(folder, *pairs)
    beyond = "inspect 500,000 × 13, beyond start-up"
    yield row(beyond, ours - start, "pandas.read_csv", pandas - its_start, 3)
    yield row("inspect 500,000 × 13", ours, COMMIT, old)
    yield row("inspect 10 × 13", start, COMMIT, old_start)

    train = ["train", "cohort.csv", "--outcome", OUTCOME, "--event", EVENT]
    ours, old = in_turns(folder, *([cli, *train, "--model", "logistic"] for cli in (now, then)))
    yield row("train logistic regression on 400 × 52", ours, COMMIT, old)

    run([now, *train, "--model", "recommended", "--folds", "2", "--save", "ward.wardlight"], folder)
    triage = [now, "triage", "ward.wardlight", "ward.csv", "--out", "list.csv"]
    ours, inspect = in_turns(folder, triage, [now, "inspect", "ward.csv"])
    yield row("triage a ward of 40, recommended model", ours, "inspect", inspect, 1.5)


def fits_row() -> list[str]:
    study, train = Study(simulated_sample(400), Validation(folds=FOLDS)), PenalisedLogistic.train
    counting = patch.object(PenalisedLogistic, "train", autospec=True, side_effect=train)
    with counting as fits, equal_threads():
        study.evaluate(Recipe.of("logistic", "binary")).metrics(Threshold())
    verdict = "met" if fits.call_count <= FOLDS else "**missed**"
    return [str(fits.call_count), f"{fits.call_count / FOLDS:g}×", f"{FOLDS}, {verdict}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, released() as release:
        print_markdown("Whole commands, on simulated files", HEADER, rows(Path(folder), release))
    print_markdown("Ten folds of logistic regression", ("Fits", "Ratio", "Target"), [fits_row()])


if __name__ == "__main__":
    main()

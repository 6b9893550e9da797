"""The whole comparison against PyCaret's `compare_models`: the same rows and ten folds.

python -m benchmarks.compare [COHORT ...]

Both sides get every core and are timed by the clock, so run it on a quiet machine. PyCaret's
imports and `setup` are not counted, nor is the compiling of our kernels, which happens once.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from time import perf_counter

import numpy as np

from benchmarks.binary_cohorts import SOURCES, load
from benchmarks.harness import duration, print_markdown
from benchmarks.pycaret_peer import FOLDS, pycaret_race
from wardlight.core.dataset import Dataset
from wardlight.core.validation import lineup
from wardlight.core.validation.comparison import compare
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

FIRST = 14


def time_lineup(sample: Dataset, folds: int) -> list[float]:
    """The seconds until each model's row was ready. The last includes ranking them all."""
    started, results, times = perf_counter(), [], []
    study = Study(sample, Validation(folds=folds))
    for candidate in lineup.standard_lineup("binary"):
        result = lineup.attempt(candidate, partial(study.evaluate, candidate.recipe))
        if result.failure:
            raise SystemExit(f"{result.candidate.label} failed. {result.failure}")
        results.append(result)
        times.append(perf_counter() - started)
    compare(results)
    return [*times[:-1], perf_counter() - started]


def rows(name: str) -> Iterator[list[str]]:
    sample = load(name)
    # PyCaret insists on some test rows, so both sides do without the same few.
    spare = np.linspace(0, len(sample) - 1, 4).astype(np.int64)
    shared = sample.take(np.delete(np.arange(len(sample)), spare))
    # One job is the quicker where starting its workers costs more than they save.
    races = [pycaret_race(sample, spare, jobs) for jobs in (-1, 1)]
    theirs = min(races, key=lambda race: race.seconds)
    time_lineup(shared, 2)
    times = time_lineup(shared, FOLDS)
    for task, seconds, target in (
        (f"First {FIRST} models", times[FIRST - 1], 2),
        (f"All {len(times)} models", times[-1], 1),
    ):
        ratio = theirs.seconds / seconds
        yield [
            f"{name}, {len(shared):,} × {len(shared.features)}",
            task,
            duration(seconds),
            f"{duration(theirs.seconds)} for {theirs.models} models",
            f"{ratio:.2f}×",
            f"{target}×, {'met' if ratio >= target else '**missed**'}",
        ]


def main(names: Sequence[str] = ()) -> None:
    print_markdown(
        "Comparing models, against PyCaret 3.3.2",
        ("Data", "Task", "Ours", "PyCaret", "Ratio", "Target"),
        (row for name in names or ["tongji"] for row in rows(name)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", metavar="COHORT", help=", ".join(SOURCES))
    main(parser.parse_args().cohorts)

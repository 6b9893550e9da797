"""Time our code beside a peer's: the same run, the same rows, one thread each."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.datasets import TrainTest
from wardlight.core.arrays import Floats

Result = TypeVar("Result")

# What a peer is given as `n_jobs`.
THREADS = 1
# A call is repeated until it has had this long, and its best time counts.
SECONDS_PER_TIMING = 0.5


@dataclass(frozen=True)
class Timing:
    seconds: float
    auroc: float | None = None


@dataclass(frozen=True)
class Row:
    task: str
    data: str
    peer: str
    ours: Timing
    theirs: Timing
    target: float | None = None  # the least ratio that counts as met

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds


@contextmanager
def equal_threads() -> Iterator[None]:
    """Hold BLAS, OpenMP and joblib, and with it `on_all_cores`, to THREADS."""
    before = os.environ.get("LOKY_MAX_CPU_COUNT")
    os.environ["LOKY_MAX_CPU_COUNT"] = str(THREADS)
    try:
        with threadpool_limits(THREADS):
            yield
    finally:
        if before is None:
            del os.environ["LOKY_MAX_CPU_COUNT"]
        else:
            os.environ["LOKY_MAX_CPU_COUNT"] = before


def best_time(call: Callable[[], Result], *, warm_up: bool = True) -> tuple[float, Result]:
    """The least processor time of repeated calls, and the last result.

    Processor time is the waiting time of one thread on a quiet machine, and it charges for any
    thread that escapes the limit. `warm_up` spends one call first, on imports and compiling.
    """
    if warm_up:
        with equal_threads():
            call()
    times: list[float] = []
    with equal_threads():
        while sum(times) < SECONDS_PER_TIMING:
            start = time.process_time()
            result = call()
            times.append(time.process_time() - start)
    return min(times), result


def held_out_auroc(data: TrainTest, scores: Floats) -> float:
    return float(roc_auc_score(data.y_test, scores))


def measure(run: Callable[[TrainTest], Floats], data: TrainTest, *, warm_up: bool = True) -> Timing:
    """Time `run`, which learns from `data.X` and `data.y` and scores `data.X_test`."""
    seconds, scores = best_time(lambda: run(data), warm_up=warm_up)
    return Timing(seconds, held_out_auroc(data, scores))


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_markdown(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """A Markdown table, each row printed as soon as it is ready."""
    columns = list(header)
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_table(title: str, rows: Iterable[Row]) -> None:
    header = ("Task", "Data", "Ours", "AUROC", "Peer", "Its time", "Its AUROC", "Ratio", "Target")
    print_markdown(title, header, map(_cells, rows))


def _cells(row: Row) -> list[str]:
    def timing(side: Timing) -> list[str]:
        return [duration(side.seconds), "" if side.auroc is None else f"{side.auroc:.3f}"]

    verdict = ""
    if row.target is not None:
        verdict = f"{row.target:g}×, {'met' if row.ratio >= row.target else '**missed**'}"
    ratio = f"{row.ratio:,.{2 if row.ratio < 10 else 0}f}×"
    return [row.task, row.data, *timing(row.ours), row.peer, *timing(row.theirs), ratio, verdict]

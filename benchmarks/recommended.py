"""The recommended model against AutoGluon, on cohorts that it was not developed on.

python -m benchmarks.recommended [--keep FOLDER] [COHORT ...]

Both see the same predictors and the same three outer folds, on one thread.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np

from benchmarks.harness import best_time, duration, print_markdown
from benchmarks.peer_environment import run_worker
from benchmarks.quality_cohorts import DEVELOPMENT, REPORTING, load
from wardlight.core.recipe import Recipe
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

VALIDATION = Validation(folds=3)
BRIER_CUT, TIMES_FASTER = 0.005, 50
HEADER = (
    "Cohort", "Rows", "Its AUROC", "Ours", "Difference", "Its Brier", "Ours", "Difference",
    "Brier cut", "Its time", "Ours",
)  # fmt: skip


@dataclass(frozen=True)
class Answer:
    """AutoGluon's, on one fold."""

    seconds: float
    models: list[str]
    risks: list[float]


@dataclass(frozen=True)
class Match:
    cohort: str
    rows: int
    ours: dict[str, Estimate]
    theirs: dict[str, Estimate]
    gap: dict[str, Estimate]  # ours minus theirs
    our_seconds: float
    their_seconds: float

    @property
    def brier_cut(self) -> float:
        return 1 - self.ours["brier"].value / self.theirs["brier"].value


def answers(name: str, study: Study, kept: Path) -> Iterator[Answer]:
    rows = {key: getattr(study.sample, key) for key in ("X", "y", "patients", "categorical")}
    for fold, split in enumerate(study.splits.each):
        file = kept / f"{name}-{fold}.json"
        if not file.exists():
            answer = run_worker("autogluon", rows | {"test": split.test}, Answer)
            file.write_bytes(msgspec.json.encode(answer))
        yield msgspec.json.decode(file.read_bytes(), type=Answer)


def match(name: str, kept: Path, *, is_first: bool) -> Match:
    sample, recipe = load(name), Recipe.of("recommended", "binary")
    peer = list(answers(name, Study(sample, VALIDATION), kept))
    seconds, ours = best_time(
        lambda: Study(sample, VALIDATION).evaluate(recipe).held_out, warm_up=is_first
    )
    theirs = replace(ours, predicted=np.concatenate([each.risks for each in peer]))
    metrics = (overall_metrics(ours), overall_metrics(theirs), paired_difference(ours, theirs))
    return Match(name, len(ours), *metrics, seconds, sum(each.seconds for each in peer))


def _cells(each: Match) -> list[str]:
    cells = [each.cohort, f"{each.rows:,}"]
    for name in ("auroc", "brier"):
        gap = each.gap[name]
        cells += [f"{side[name].value:.3f}" for side in (each.theirs, each.ours)]
        cells.append(f"{gap.value:+.3f} ({gap.low:+.3f} to {gap.high:+.3f})")
    times = map(duration, (each.their_seconds, each.our_seconds))
    return [*cells, f"{each.brier_cut:.1%}", *times]


def print_verdict(played: list[Match]) -> None:
    cut = fmean(each.brier_cut for each in played)
    ours = fmean(each.ours["auroc"].value for each in played)
    theirs = fmean(each.theirs["auroc"].value for each in played)
    ratio = sum(each.their_seconds for each in played) / sum(each.our_seconds for each in played)
    targets = [
        (f"A mean Brier cut of {BRIER_CUT:.1%}", f"{cut:.2%}", cut >= BRIER_CUT),
        ("A higher mean AUROC", f"{ours:.3f} against {theirs:.3f}", ours > theirs),
        (f"{TIMES_FASTER}× as fast", f"{ratio:.0f}×", ratio >= TIMES_FASTER),
    ]
    print_markdown(
        f"Over the {len(played)} cohorts",
        ("Target", "Found", ""),
        ((target, found, "met" if met else "**missed**") for target, found, met in targets),
    )


def main(names: Sequence[str], kept: Path) -> None:
    kept.mkdir(exist_ok=True)
    played = [match(name, kept, is_first=not at) for at, name in enumerate(names)]
    print_markdown("The recommended model against AutoGluon 1.6", HEADER, map(_cells, played))
    print_verdict(played)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"{', '.join(REPORTING)}; or, for development, {', '.join(DEVELOPMENT)}"
    parser.add_argument("cohorts", nargs="*", metavar="COHORT", default=REPORTING, help=known)
    parser.add_argument("--keep", type=Path, help="a folder for AutoGluon's results, to use again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.cohorts, arguments.keep or Path(scratch))

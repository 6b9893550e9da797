"""The recommended model against the model that PyCaret's `compare_models` picks.

python -m benchmarks.recommended [COHORT ...]

Both see the same predictors and the same three outer folds, and choose within the training rows.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from benchmarks.binary_cohorts import SOURCES, load
from benchmarks.harness import print_markdown
from benchmarks.peer_environment import interpreter
from benchmarks.pycaret_peer import Pick, pycaret_pick
from wardlight.core.recipe import Recipe
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

OUTER_FOLDS = 3
TARGET_BRIER_CUT = 0.20
HEADER = (
    "Cohort", "Rows", "PyCaret's picks", "Its AUROC", "Ours", "Difference", "Its Brier", "Ours",
    "Difference", "Brier cut",
)  # fmt: skip


@dataclass(frozen=True)
class Match:
    cohort: str
    rows: int
    picks: list[str]
    ours: dict[str, Estimate]
    theirs: dict[str, Estimate]
    gap: dict[str, Estimate]  # ours minus theirs

    @property
    def brier_cut(self) -> float:
        return 1 - self.ours["brier"].value / self.theirs["brier"].value

    @property
    def is_clear_loss(self) -> bool:
        return self.gap["brier"].low > 0 or self.gap["auroc"].high < 0


def match(name: str, study: Study, picks: list[Pick]) -> Match:
    ours = study.evaluate(Recipe.of("recommended", "binary")).held_out
    theirs = replace(ours, predicted=np.concatenate([pick.risks for pick in picks]))
    return Match(
        name,
        len(ours),
        [pick.pick for pick in picks],
        overall_metrics(ours),
        overall_metrics(theirs),
        paired_difference(ours, theirs),
    )


def matches(names: Sequence[str]) -> Iterator[Match]:
    studies = {name: Study(load(name), Validation(folds=OUTER_FOLDS)) for name in names}
    interpreter("pycaret")
    # Nothing is timed here, so each fold gets a process and a core, the largest first.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        picks: dict[str, list[Future[Pick]]] = {
            name: [
                pool.submit(pycaret_pick, study.sample, split.test) for split in study.splits.each
            ]
            for name, study in sorted(studies.items(), key=lambda item: -len(item[1].sample))
        }
        for name, study in studies.items():
            yield match(name, study, [future.result() for future in picks[name]])


def _cells(each: Match) -> list[str]:
    cells = [each.cohort, f"{each.rows:,}", ", ".join(each.picks)]
    for name in ("auroc", "brier"):
        gap = each.gap[name]
        cells += [f"{side[name].value:.3f}" for side in (each.theirs, each.ours)]
        cells.append(f"{gap.value:+.3f} ({gap.low:+.3f} to {gap.high:+.3f})")
    return [*cells, f"{each.brier_cut:.1%}"]


def print_verdict(played: list[Match]) -> None:
    cut = fmean(each.brier_cut for each in played)
    ours = fmean(each.ours["auroc"].value for each in played)
    theirs = fmean(each.theirs["auroc"].value for each in played)
    losses = [each.cohort for each in played if each.is_clear_loss]
    targets = [
        (f"Mean Brier cut of {TARGET_BRIER_CUT:.0%}", f"{cut:.1%}", cut >= TARGET_BRIER_CUT),
        ("A higher mean AUROC", f"{ours:.3f} against {theirs:.3f}", ours > theirs),
        ("No loss beyond noise", ", ".join(losses) or "none", not losses),
    ]
    print_markdown(
        f"Over the {len(played)} cohorts",
        ("Target", "Found", ""),
        ((target, found, "met" if met else "**missed**") for target, found, met in targets),
    )


def main(names: Sequence[str] = ()) -> None:
    played = list(matches(names or list(SOURCES)))
    print_markdown("The recommended model against PyCaret 3.3.2", HEADER, map(_cells, played))
    print_verdict(played)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", metavar="COHORT", help=", ".join(SOURCES))
    main(parser.parse_args().cohorts)

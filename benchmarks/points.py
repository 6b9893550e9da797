"""The points card against FasterRisk, and against the recommended model.

python -m benchmarks.points [COHORT ...]

All see the same predictors and the same three folds, and choose within the training rows. An item
is one cut-off or one category on both sides. Our time includes finding the cut-offs and
calibrating; FasterRisk's is its search alone.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.binary_cohorts import SOURCES, load
from benchmarks.harness import Row, Timing, best_time, print_markdown, print_table
from benchmarks.peer_environment import run_worker
from wardlight.core.dataset import Dataset
from wardlight.core.recipe import Recipe
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

FOLDS = Validation(folds=3)
ITEMS = (5, 8)
MOST_ROWS = 8_000  # FasterRisk would take minutes over the whole of GUSTO
TARGET_SPEED = 5
TARGET_GAP = 0.025


@dataclass(frozen=True)
class HeldOut:
    risks: list[float]
    seconds: float


def sample_of(name: str) -> Dataset:
    sample = load(name)
    return sample.take(np.sort(np.random.default_rng(0).permutation(len(sample))[:MOST_ROWS]))


def fasterrisk(sample: Dataset, items: int, folds: Validation = FOLDS) -> Timing:
    tests = [split.test for split in Study(sample, folds).splits.each]
    task = {"X": sample.X, "y": sample.y, "categorical": sample.categorical, "tests": tests}
    found = run_worker("fasterrisk", task | {"items": items}, HeldOut)
    return Timing(found.seconds, roc_auc_score(sample.y[np.concatenate(tests)], found.risks))


def auroc(sample: Dataset, model: str, **settings: int) -> float:
    held_out = Study(sample, FOLDS).evaluate(Recipe.of(model, "binary", settings)).held_out
    return float(roc_auc_score(held_out.y, held_out.predicted))


def race(name: str, sample: Dataset, items: int) -> Row:
    ours = Timing(*best_time(lambda: auroc(sample, "points", items=items)))
    return Row(f"{items} items", name, "FasterRisk", ours, fasterrisk(sample, items), TARGET_SPEED)


def main(names: Sequence[str] = ()) -> None:
    samples = {name: sample_of(name) for name in names or SOURCES}
    targets = []
    for items in ITEMS:
        rows = [race(name, sample, items) for name, sample in samples.items()]
        print_table(f"A card of {items} items against FasterRisk 0.1.10", rows)
        ours = fmean(row.ours.auroc or 0 for row in rows)
        theirs = fmean(row.theirs.auroc or 0 for row in rows)
        least = min(row.ratio for row in rows)
        targets += [
            (f"{items} items: its mean AUROC", f"{ours:.3f} against {theirs:.3f}", ours >= theirs),
            (f"{items} items: {TARGET_SPEED}× as fast", f"{least:.1f}×", least >= TARGET_SPEED),
        ]
    pairs = {
        name: (auroc(each, "points"), auroc(each, "recommended")) for name, each in samples.items()
    }
    print_markdown(
        "The default card against the recommended model",
        ("Cohort", "Card's AUROC", "Recommended", "Difference"),
        ((name, f"{a:.3f}", f"{b:.3f}", f"{a - b:+.3f}") for name, (a, b) in pairs.items()),
    )
    gap = fmean(best - card for card, best in pairs.values())
    targets.append((f"Default: within {TARGET_GAP}", f"{gap:.3f} below", gap <= TARGET_GAP))
    print_markdown(
        f"Over the {len(samples)} cohorts (mean AUROC, and the least ratio of times)",
        ("Target", "Found", ""),
        ((target, found, "met" if met else "**missed**") for target, found, met in targets),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", metavar="COHORT", help=", ".join(SOURCES))
    main(parser.parse_args().cohorts)

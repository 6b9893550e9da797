"""What a model that can be drawn gives up: the additive model against the recommended one.

python -m benchmarks.additive [COHORT ...]
"""

import sys
from collections.abc import Sequence
from statistics import fmean
from time import process_time

from benchmarks.binary_cohorts import SOURCES, load
from benchmarks.harness import print_markdown
from wardlight.core.recipe import Recipe
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

MODELS = ("recommended", "additive", "logistic")
TARGET_GAP = 0.005
SEED = 1  # the additive model's constants were chosen on the folds of seed 0
SMALL = 1000  # one deal of so few rows is noisy, so there are three


def main(names: Sequence[str]) -> None:
    aurocs: dict[str, list[float]] = {}
    seconds = dict.fromkeys(MODELS, 0.0)
    for name in names or SOURCES:
        sample, aurocs[name] = load(name), []
        validation = Validation(folds=5, repeats=3 if len(sample) < SMALL else 1, seed=SEED)
        for model in MODELS:
            start = process_time()
            held_out = Study(sample, validation).evaluate(Recipe.of(model, "binary")).held_out
            seconds[model] += process_time() - start
            aurocs[name].append(overall_metrics(held_out)["auroc"].value)
    aurocs["Mean"] = means = [fmean(column) for column in zip(*aurocs.values(), strict=True)]
    print_markdown(
        "Held-out AUROC on the same five folds",
        ("Cohort", *MODELS),
        ((name, *(f"{each:.4f}" for each in row)) for name, row in aurocs.items()),
    )
    gap, ratio = means[0] - means[1], seconds["additive"] / seconds["recommended"]
    verdict = "met" if gap <= TARGET_GAP else "**missed**"
    print(f"The additive model is {gap:.4f} behind. Target: {TARGET_GAP}, {verdict}.")
    print(f"It takes {ratio:.2f} of the recommended model's processor time.")


if __name__ == "__main__":
    main(sys.argv[1:])

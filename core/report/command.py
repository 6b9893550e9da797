"""The command that makes a report's numbers again."""

from wardlight.core.intake.arguments import arguments_for
from wardlight.core.intake.cohort import Cohort
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.splits import Validation


def train_command(
    cohort: Cohort,
    recipe: Recipe,
    validation: Validation,
    threshold: Threshold,
    published: Published,
) -> list[str]:
    """Defaults are spelled out too, so that it outlives a change of default."""
    options: list[tuple[str, object]] = [("model", recipe.model)]
    options += [("set", f"{key}={'auto' if v is None else v}") for key, v in recipe.settings]
    options += [
        ("features", recipe.selection),
        ("scaling", recipe.scaling),
        ("relief", recipe.relief.algorithm),
        ("neighbours", recipe.relief.neighbours),
        ("seed", recipe.seed),
    ]
    if validation.scheme == "holdout":
        options.append(("holdout", validation.test_share))
    else:
        options += [("folds", validation.folds), ("repeats", validation.repeats)]
    if cohort.sample.outcome.is_binary:
        by_risk = ("threshold", threshold.risk)
        options.append(("sensitivity", threshold.sensitivity) if threshold.sensitivity else by_risk)
    options += [("published-r2", published.r2), ("published-auroc", published.auroc)]
    words = [w for flag, value in options if value is not None for w in (f"--{flag}", str(value))]
    return ["wardlight", "train", *arguments_for(cohort), *words, "--report", "report.html"]

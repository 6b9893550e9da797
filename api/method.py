"""The options that say which models are run, and how they are prepared and validated."""

from argparse import ArgumentTypeError
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any, TypedDict

import pandas as pd

from wardlight.api.cohort import choices_from
from wardlight.api.options import Data, Given, Many, Option, one_each
from wardlight.api.reading import joined_files, reading_from
from wardlight.api.relief import ReliefOptions, relief_from
from wardlight.api.rivals import RivalOptions, with_rivals
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.source import Files, Source
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.training_set import Selection
from wardlight.core.intake.reading.frames import with_categories
from wardlight.core.models.catalogue import CATALOGUE
from wardlight.core.models.entry import SCALINGS, Scaling, Settings
from wardlight.core.recipe import Recipe
from wardlight.core.validation import lineup
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import Published

DEFAULT_MODEL = next(iter(CATALOGUE))


def _selection(text: str) -> Selection:
    if text.isdecimal():
        return int(text)
    if text not in ("all", "relief"):
        raise ArgumentTypeError(f"'{text}' is not all, relief or a number")
    return "all" if text == "all" else "relief"


class MethodOptions(ReliefOptions, total=False):
    features: Annotated[
        Selection,
        Option(
            "keep every predictor, those of positive Relief weight, or the top N",
            "all|relief|N",
            _selection,
        ),
    ]
    scaling: Annotated[Scaling, Option("by default robust, or rank for grnn", choices=(*SCALINGS,))]
    folds: Annotated[int, Option("10 by default, and up to one per patient", "K")]
    repeats: Annotated[int, Option("of cross-validation", "R", one_of="scheme")]
    holdout: Annotated[
        float, Option("test once, on a share such as 0.375", "SHARE", one_of="scheme")
    ]
    threshold: Annotated[
        float, Option("0 to 1; by default, the event rate", "RISK", one_of="flagging")
    ]
    sensitivity: Annotated[
        float, Option("set the threshold to reach this", "SHARE", one_of="flagging")
    ]


_SIMILAR = "of a similar published model, for the sample size"


class ModelOptions(TypedDict, total=False):
    model: Annotated[str, Option(f"by default, {DEFAULT_MODEL}", choices=(*CATALOGUE,))]
    set: Annotated[Many, Option("one of the model's hyperparameters", "KEY=VALUE")]
    published_r2: Annotated[float, Option(f"the R² {_SIMILAR}", "VALUE", one_of="published")]
    published_auroc: Annotated[float, Option(f"the AUROC {_SIMILAR}", "VALUE", one_of="published")]


class LineupOptions(RivalOptions, total=False):
    settings: Annotated[
        lineup.Source,
        Option(
            "run the whole line-up at Wardlight's defaults, as is usual, or as the papers set it",
            choices=(*lineup.SOURCES,),
            one_of="candidates",
        ),
    ]
    model: Annotated[
        Many,
        Option(
            "a model to run, such as svm:kernel=linear; by default, the whole line-up",
            "NAME[:KEY=VALUE,...]",
            one_of="candidates",
        ),
    ]


def analysis_of(data: Data, given: Given) -> Analysis:
    """From the outcome, and any options of the reading, the cohort and the method."""
    source, reading = Source(*joined_files(data, given)), reading_from(given)
    if isinstance(data, pd.DataFrame):
        # As a choice, so that a saved analysis reads a file of the same data in the same way.
        reading = with_categories(reading, data)
    analysis = Analysis(Files(source), Choices(reading=reading))
    choices = choices_from(analysis.table, given)
    analysis = analysis.with_cohort(choices)
    return with_method(analysis.confirming() if choices.confirmed else analysis, given)


def with_method(analysis: Analysis, given: Given) -> Analysis:
    """What `given` does not mention stays as it is."""
    validation = analysis.choices.validation
    if counts := {name: given[name] for name in ("folds", "repeats") if name in given}:
        validation = replace(validation, scheme="folds", **counts)
    if "holdout" in given:
        validation = replace(validation, scheme="holdout", repeats=1, test_share=given["holdout"])
    analysis = analysis.with_(
        validation=replace(validation, seed=given.get("seed", validation.seed))
    )
    if given.keys() & {"relief", "neighbours"}:
        analysis = analysis.with_relief(relief_from(given, analysis.choices.relief))
    if "scaling" in given:
        analysis = analysis.with_scaling_for_all(given["scaling"])
    if "features" in given:
        analysis = analysis.with_selection(given["features"])
    if given.keys() & {"threshold", "sensitivity"}:
        threshold = Threshold(given.get("threshold"), given.get("sensitivity"))
        try:
            analysis = analysis.with_threshold(threshold)
        except WardlightError as error:
            raise WardlightError(f"{error} (--threshold, --sensitivity, --event)") from None
    return analysis


def with_model(analysis: Analysis, given: Given) -> Analysis:
    """A model that is named starts from its defaults. Otherwise the present one is changed."""
    settings = _settings("--set", given.get("set", ()))
    if model := given.get("model"):
        analysis = analysis.with_recipe(_recipe(analysis, model, settings))
    elif settings:
        now = analysis.recipe
        changed = Recipe.of(now.model, analysis.kind, {**dict(now.settings), **settings})
        analysis = analysis.with_recipe(replace(now, settings=changed.settings))
    if given.keys() & {"published_r2", "published_auroc"}:
        published = Published(given.get("published_r2"), given.get("published_auroc"))
        analysis = analysis.with_published(published)
    return analysis


def with_lineup(analysis: Analysis, given: Given) -> Analysis:
    """Each "model" is NAME[:KEY=VALUE,...]. With none, "settings" may choose the line-up."""
    recipes = []
    for text in given.get("model", ()):
        name, _, pairs = text.partition(":")
        own = _settings(f"--model {name}", filter(None, pairs.split(",")))
        recipes.append(_recipe(analysis, name.strip(), own))
    if "settings" in given:
        analysis = analysis.with_(lineup=given["settings"])
    if recipes:
        analysis = analysis.with_pinned(*recipes).with_(lineup="pinned")
    return with_rivals(analysis, given)


def _recipe(analysis: Analysis, model: str, settings: Settings) -> Recipe:
    choices = analysis.choices
    shared = {"selection": choices.selection, "relief": choices.relief}
    return Recipe.of(
        model, analysis.kind, settings, choices.scaling, seed=choices.validation.seed, **shared
    )


def _settings(option: str, texts: Iterable[str]) -> dict[str, str]:
    pairs = []
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise WardlightError(f"In {option}, '{text}' is not KEY=VALUE.")
        pairs.append((key.strip(), value.strip()))
    return one_each(option, pairs)


def as_settings(settings: Settings) -> dict[str, Any]:
    return {key: "auto" if value is None else value for key, value in settings.items()}


def method_options(analysis: Analysis) -> dict[str, Any]:
    """Defaults are spelled out too, so that the options outlive a change of default."""
    recipe, validation, threshold = analysis.recipe, analysis.choices.validation, analysis.threshold
    is_holdout = validation.scheme == "holdout"
    return {
        "model": recipe.model,
        "set": as_settings(dict(recipe.settings)),
        "features": recipe.selection,
        "scaling": recipe.scaling,
        "relief": recipe.relief.algorithm,
        "neighbours": recipe.relief.neighbours,
        "seed": recipe.seed,
        "holdout": validation.test_share if is_holdout else None,
        "folds": None if is_holdout else validation.folds,
        "repeats": None if is_holdout else validation.repeats,
        "threshold": None if threshold.sensitivity else threshold.risk,
        "sensitivity": threshold.sensitivity,
        "published_r2": analysis.published.r2,
        "published_auroc": analysis.published.auroc,
    }

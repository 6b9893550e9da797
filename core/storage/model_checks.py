"""Whether the parts of a loaded model fit together. Each failure is a ValueError."""

import numpy as np

from wardlight.core.arrays import Ints
from wardlight.core.fitting.preparation import IS_MISSING, Preparation
from wardlight.core.intake.formulas.evaluating import sources_of
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.metrics import METRICS


def check_saved_model(saved: SavedModel) -> None:
    model, schema, card = saved.model, saved.schema, saved.card
    names = [feature.name for feature in model.features]
    _require(bool(names and model.members), "It has no features or no predictor.")
    _require(len(set(names)) == len(names), "Two features share a name.")
    _require(
        schema.features == model.features
        and schema.coding.outcome == model.outcome
        and {column.name for column in schema.reading.columns}
        >= {each.name for each in schema.inputs}
        >= {*sources_of(schema.choices.derived, names)},
        "Its reading choices are for another model.",
    )
    saved.input_summary.check([len(each.levels) for each in schema.inputs])
    level_counts = [len(feature.levels) for feature in model.features]
    _check_splits(saved)
    for member in model.members:
        _check_preparation(member.preparation, np.array(level_counts))
        member.predictor.check(len(member.preparation.source))
    saved.summary.check(level_counts)
    saved.binned_outcomes.check()
    trials = [trial for trial in (card.development, card.recalibration) if trial]
    _require(all(t.stored.keys() <= METRICS.keys() for t in trials), "A metric is unknown.")
    low, high = saved.bands.urgency(np.array([saved.bands.low, saved.bands.high]))
    kind = model.outcome.type
    is_sound = low <= high and kind.can_have(card.threshold, saved.bands, saved.interval)
    _require(bool(is_sound), "Its bands are unsound.")
    with np.errstate(all="ignore"):
        typical = model.triage_scores(saved.summary.typical[None])[0]
    _require(kind.scale.holds(typical), "It gives no answer for a typical patient.")


def _check_splits(saved: SavedModel) -> None:
    model, levels = saved.model, saved.outcome.levels
    _require(
        len(set(levels)) == len(levels) == len(saved.schema.coding.values) != 1
        and bool(levels) == bool(count := len(model.outcome.type.splits))
        and {member.split for member in model.members} == set(range(count or 1))
        and not any(member.calibrator.shifts for member in model.members)
        and (model.recalibration is None or len(model.recalibration.shifts) == count),
        "Its predictors do not fit the levels of its outcome.",
    )


def _check_preparation(preparation: Preparation, level_counts: Ints) -> None:
    source, level, knots = preparation.source, preparation.level, preparation.knots
    vectors = (source, level, preparation.fill, preparation.centre, preparation.scale)
    _require(
        source.size > 0
        and all(vector.shape == (source.size,) for vector in vectors)
        and knots.ndim == 2
        and len(knots) == source.size
        and knots.shape == preparation.knot_scores.shape
        and preparation.limits.shape in ((source.size, 0), (source.size, 2)),
        "A preparation's arrays do not fit each other.",
    )
    _require(
        source.min() >= 0
        and source.max() < len(level_counts)
        and level.min() >= IS_MISSING
        and bool((level < level_counts[source]).all()),
        "A preparation asks for a feature or a level that does not exist.",
    )
    limits = preparation.limits
    _require(bool((limits[:, :1] <= limits[:, 1:]).all()), "A preparation's limits are crossed.")
    _require(bool(preparation.scale.all()), "A preparation divides by zero.")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)

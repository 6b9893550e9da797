"""The metrics of a yes-or-no outcome for each class against the rest, and their means."""

from collections.abc import Callable, Sequence
from math import hypot, isnan
from statistics import fmean

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.validation.concordance import concordance
from wardlight.core.validation.confusion import threshold_metrics
from wardlight.core.validation.intervals import (
    Estimate,
    Z,
    resample_patients,
    wilson_over_patients,
)
from wardlight.core.validation.metrics import auroc
from wardlight.core.validation.optimism import auroc_in_draws
from wardlight.core.validation.predictions import Predictions

# Each from a class's rows found, its rows, the rows given it, and the rows of the other classes.
_OF_COUNTS: dict[str, Callable[[Floats, Floats, Floats, Floats], Floats]] = {
    "sensitivity": lambda found, own, given, rest: found / own,
    "specificity": lambda found, own, given, rest: 1 - (given - found) / rest,
    "precision": lambda found, own, given, rest: np.nan_to_num(found / given),
    "f_score": lambda found, own, given, rest: 2 * found / (own + given),
    "g_mean": lambda found, own, given, rest: np.sqrt(found / own * (rest - given + found) / rest),
}


def each_class(predictions: Predictions) -> list[Predictions]:
    return list(predictions.outcome.type.by_split(predictions).values())


def mean_metrics(predictions: Predictions, given: Ints) -> dict[str, Estimate]:
    """Accuracy, and the plain means over the classes that these patients have.

    A class that nobody is given has a precision of 0. Resampling sees no doubt in a class of which
    none or all were found, so each interval also covers what the classes' own intervals allow.
    """
    is_right = given == predictions.y
    rows = (predictions.count_by_patient(each) for each in (is_right, np.ones_like(is_right)))
    metrics = {"accuracy": wilson_over_patients(*rows)}
    classes = [(each, given == k) for k, each in enumerate(each_class(predictions)) if each.y.any()]
    own = [threshold_metrics(*pair) for pair in classes]
    columns: list[Floats | Bools] = []
    for each, is_given in classes:
        columns += [each.y * is_given, each.y, is_given, 1 - each.y]
    for name in _OF_COUNTS:

        def mean(*sums: Floats, name: str = name) -> Floats:
            counts = (np.array(sums[part::4]) for part in range(4))
            return np.asarray(_OF_COUNTS[name](*counts).mean(axis=0))

        drawn = resample_patients(predictions, columns, mean)
        metrics[name] = drawn.widened_to(_around(drawn.value, [each[name] for each in own]))
    return metrics


def mean_auroc(predictions: Predictions) -> Estimate:
    """The classes' AUROCs share their patients, so their errors are added patient by patient."""
    classes = each_class(predictions)
    found = [each for each in map(concordance, classes) if not isnan(each.value)]
    if not found:
        return Estimate()
    value = fmean(each.value for each in found)
    reach = predictions.widening * _reach([each.influence for each in found])
    own = [estimate for estimate in map(auroc, classes) if estimate.is_defined]
    return Estimate(value, max(value - reach, 0.0), min(value + reach, 1.0)).widened_to(
        _around(value, own)
    )


def mean_auroc_difference(first: Predictions, second: Predictions) -> Estimate:
    pairs = zip(each_class(first), each_class(second), strict=True)
    gaps = [concordance(one).minus(concordance(other)) for one, other in pairs]
    if not (gaps := [gap for gap in gaps if not isnan(gap.value)]):
        return Estimate()
    value, reach = fmean(gap.value for gap in gaps), _reach([gap.influence for gap in gaps])
    return Estimate(value, value - reach, value + reach)


def mean_auroc_in_draws(predictions: Predictions, group: Ints, kept: Floats) -> Floats:
    """Where a draw keeps nobody of a rare class, its mean over the other draws stands in."""
    aurocs = np.ma.masked_invalid([auroc_in_draws(p, group, kept) for p in each_class(predictions)])
    usual = aurocs.mean(axis=1, keepdims=True)
    return np.asarray(((aurocs - usual).filled(0) + usual).mean(axis=0).filled(np.nan))


def _reach(influences: Sequence[Floats]) -> float:
    return Z * float(np.linalg.norm(np.mean(influences, axis=0)))


def _around(mean: float, estimates: Sequence[Estimate]) -> Estimate:
    """The interval of a mean of independent estimates (Zou and Donner's MOVER)."""
    known = [each for each in estimates if each.is_defined]
    down = hypot(*(each.value - each.low for each in known)) / len(estimates)
    up = hypot(*(each.high - each.value for each in known)) / len(estimates)
    return Estimate(mean, mean - down, mean + up)

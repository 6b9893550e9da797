"""Values, risks and bands in words, the same on the page, on paper and in exports."""

from math import isinf, isnan

import numpy as np

from wardlight.core.dataset import Feature, Outcome
from wardlight.core.intake.features import DATE_UNIT


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"


def amount(feature: Feature, value: float) -> str:
    if isnan(value):
        return "missing"
    if feature.is_categorical:
        return feature.levels[int(value)]
    if feature.unit == DATE_UNIT and abs(value) < 1e6:
        return str(np.datetime64(int(value), "D"))
    return f"{number(value)} {feature.unit}".rstrip()


def finding(feature: Feature, *values: float) -> str:
    """With one value, or with each in turn."""
    return f"{feature.name}: {' → '.join(amount(feature, value) for value in values)}"


def running_sum(outcome: Outcome, start: float, steps: list[float], end: float) -> list[str]:
    """The start, the steps, whatever is left over, and the end: as printed, they add up."""
    scale, terms = outcome.type.scale, (start, *steps, end)
    places = scale.places(max(map(abs, terms)))
    first, *moves, last = (round(scale.factor * term, places) for term in terms)
    moves.append(last - first - sum(moves))
    changes = (f"{move:+z,.{places}f}" for move in moves)
    return [scale.total(start, places), *changes, scale.total(end, places)]


def reasons_title(outcome: Outcome) -> str:
    end = "; lower is worse" if outcome.worse == "low" else ""
    return f"What weighs most ({outcome.type.change_unit} against a typical patient{end})"


def span(outcome: Outcome, low: float, high: float) -> str:
    start, end = map(outcome.type.scale.band_limit, (low, high))
    if isinf(low):
        return "any level" if isinf(high) else f"under {end}"
    return f"{start} or more" if isinf(high) else f"{start} to {end}"

"""Values, risks and bands in words, the same on the page, on paper and in exports."""

from math import floor, isinf, isnan, log10

import numpy as np

from wardlight.core.dataset import Feature, Outcome
from wardlight.core.intake.features import DATE_UNIT

_LEAST_RISK, _MOST_RISK = 0.001, 0.99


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


def finding(feature: Feature, value: float) -> str:
    return f"{feature.name}: {amount(feature, value)}"


def percent(risk: float) -> str:
    """Never 0% or 100%, which no model can promise."""
    if risk < _LEAST_RISK:
        return "<0.1%"
    if risk > _MOST_RISK:
        return ">99%"
    return f"{risk:.1%}" if risk < 0.0995 else f"{risk:.0%}"


def answer(outcome: Outcome, predicted: float) -> str:
    return percent(predicted) if outcome.is_binary else number(predicted)


def contribution(outcome: Outcome, share: float) -> str:
    """In percentage points of risk, or in the outcome's units.

    Not an arrow, which beside a result would be read as "raised" or "low".
    """
    return f"{100 * share:+.1f}" if outcome.is_binary else f"{share:+.3g}"


def running_sum(outcome: Outcome, start: float, steps: list[float], end: float) -> list[str]:
    """The start, the steps, whatever is left over, and the end: as printed, they add up."""
    scale, places = 100, 1
    if not outcome.is_binary:
        largest = max(abs(value) for value in (start, *steps, end)) or 1
        scale, places = 1, max(3 - floor(log10(largest)), 0)
    first, *moves, last = (round(scale * value, places) for value in (start, *steps, end))
    moves.append(last - first - sum(moves))

    def level(exact: float, rounded: float) -> str:
        if outcome.is_binary and not _LEAST_RISK <= exact <= _MOST_RISK:
            return percent(exact)
        return f"{rounded:z,.{places}f}{'%' * outcome.is_binary}"

    return [level(start, first), *(f"{move:+z,.{places}f}" for move in moves), level(end, last)]


def reasons_title(outcome: Outcome) -> str:
    what = "points of risk" if outcome.is_binary else outcome.column
    return f"What weighs most ({what} against a typical patient)"


def answer_title(outcome: Outcome) -> str:
    return f"Risk of {outcome.event_label}" if outcome.is_binary else f"Predicted {outcome.column}"


def span(outcome: Outcome, low: float, high: float) -> str:
    start, end = (_limit(edge) if outcome.is_binary else number(edge) for edge in (low, high))
    if isinf(low):
        return "any level" if isinf(high) else f"under {end}"
    return f"{start} or more" if isinf(high) else f"{start} to {end}"


def _limit(risk: float) -> str:
    """A limit that was set is shown whole. One that is a patient's own risk has endless digits."""
    whole = f"{100 * risk:.12g}"
    return f"{whole}%" if len(whole) <= 8 else f"{100 * risk:.3g}%"

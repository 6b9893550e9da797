"""An equation term by term: the numbers that give its answers, and ratios for sensible steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, log10, nan

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats
from wardlight.core.discreet import Discreet
from wardlight.core.equation.equation import Effect, Equation
from wardlight.core.equation.uncertainty import UNKNOWN, Uncertainty
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.triage.saved.summary import SHARES
from wardlight.core.triage.wording import amount
from wardlight.core.validation.intervals import Estimate

_COLUMNS = (
    "term", "coefficient", "ratio", "low", "high", "unshrunken", "compared", "step", "finding",
    "category", "at", "if_missing", "lowest", "highest", "possible", "answer",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Term(Discreet):
    effect: Effect
    which: int  # of the equation's sums
    name: str
    coefficient: float  # NaN for a curve, which has a height at each knot instead
    compared: str
    change: float  # in the sum, for that comparison
    ordinary: Estimate  # the same change with no penalty
    step: float = nan
    category: str = ""


def usual_range(quantiles: Floats) -> tuple[float, float]:
    """The quartiles; or where they are tied, the nearest centiles that differ."""
    pairs = (quantiles[[at, -1 - at]].tolist() for at in np.flatnonzero(SHARES <= 0.25)[::-1])
    return next(((low, high) for low, high in pairs if low < high), (0.0, 1.0))


def round_step(low: float, high: float) -> float:
    """The largest of 1, 5, 10, 50 and so on that fits between them."""
    width = float(f"{high - low:.6g}")
    power = 10.0 ** floor(log10(width))
    return 5 * power if width >= 5 * power else power


def terms_of(equation: Equation, quantiles: Floats, ordinary: Uncertainty | None) -> list[Term]:
    return [
        term
        for which in range(equation.sums)
        for effect in equation.effects
        for term in _terms(effect, which, quantiles[effect.place], ordinary)
    ]


def _terms(
    effect: Effect, which: int, quantiles: Floats, ordinary: Uncertainty | None
) -> Iterator[Term]:
    feature, name = effect.feature, effect.feature.name

    def term(name: str, compared: str, contrast: Floats, step: float = 1, level: str = "") -> Term:
        change = float(contrast @ effect.weights[:, which])
        refitted = ordinary.estimate(effect.inputs, contrast, which) if ordinary else UNKNOWN
        return Term(effect, which, name, change / step, compared, change, refitted, step, level)

    if effect.form == "categories":
        contrasts = effect.contrasts(np.arange(len(feature.levels), dtype=float), effect.reference)
        against = f"against {amount(feature, effect.reference)}"
        for place, level in enumerate(feature.levels):
            if place != effect.reference:
                is_flag = feature.levels == ("0", "1")
                called = (name, f"1 {against}") if is_flag else (f"{name} = {level}", against)
                yield term(*called, contrasts[place], level=level)
    elif effect.form == "line":
        step = round_step(*usual_range(quantiles))
        unit = "days" if feature.unit == DATE_UNIT else feature.unit
        unit = unit.removesuffix("s") if step == 1 and unit in ("years", "days") else unit
        yield term(
            name, f"per {step:,.9g} {unit}".strip().replace(" %", "%"), step * effect.per_unit, step
        )
    else:
        low, high = usual_range(quantiles)
        compared = f"{amount(feature, high)} against {amount(feature, low)}"
        yield term(name, compared, effect.contrasts(np.array([high]), low)[0], nan)
    if effect.marks_missing:
        contrast = effect.contrasts(np.array([nan]), effect.if_missing)[0]
        against = f"against {amount(feature, effect.if_missing)}"
        yield term(f"{name} is missing", against, contrast)


def as_ratio(equation: Equation, change: float) -> float:
    """A prediction in the outcome's units has differences in place of ratios."""
    return change if equation.link == "none" else float(np.exp(np.clip(change, -700, 700)))


def equation_table(equation: Equation, terms: list[Term]) -> pd.DataFrame:
    """Every number at full precision, to be used as docs/reference/the-model.md says."""
    rows: list[dict[str, object]] = [
        {"term": "Intercept", "coefficient": intercept, "answer": answer}
        for answer, intercept in zip(equation.answers, equation.intercepts, strict=True)
    ]
    for term in terms:
        effect, feature = term.effect, term.effect.feature
        answer = equation.answers[term.which] if equation.sums == len(equation.answers) else ""
        whose = {"finding": feature.name, "answer": answer}
        lowest, highest = (limit if np.isfinite(limit) else nan for limit in effect.limits)
        ordinary = term.ordinary.mapped(lambda change: as_ratio(equation, change))
        missing = effect.if_missing
        rows.append(
            whose
            | {"term": term.name, "coefficient": term.coefficient, "category": term.category}
            | {"ratio": as_ratio(equation, term.change), "unshrunken": ordinary.value}
            | {"low": ordinary.low, "high": ordinary.high, "compared": term.compared}
            | {"step": term.step, "lowest": lowest, "highest": highest}
            | {"possible": feature.measure.range_in_words}
            | {"if_missing": feature.levels[int(missing)] if feature.levels else missing}
        )
        if np.isnan(term.coefficient):
            knots = effect.knots
            rows += [
                whose | {"term": f"{feature.name} at {at:.6g}", "coefficient": height, "at": at}
                for at, height in zip(knots, effect.heights(knots)[:, term.which], strict=True)
            ]
    if last := equation.last_step:
        rows.append({"term": "Recalibration intercept", "coefficient": last.intercept})
        rows.append({"term": "Recalibration slope", "coefficient": last.slope})
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table = table.fillna(
        dict.fromkeys(("compared", "finding", "category", "possible", "answer"), "")
    )
    return table.rename(columns={"ratio": "difference"}) if equation.link == "none" else table

"""How a rival is used at the bedside: when it raises an alarm, and whether it is a probability."""

import operator
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools
from wardlight.core.clinical.scores import Score, score_named
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.formulas.evaluating import value_of, worked_out
from wardlight.core.intake.formulas.scoring import ScoreFormula, findings
from wardlight.core.intake.values import is_number, value_key
from wardlight.core.phrases import quoted, spelled

Side = Literal[">=", ">", "<=", "<"]
Probability = Literal["fraction", "percent", "no"]

SIDES: dict[Side, str] = {">=": "{} or more", ">": "above {}", "<=": "{} or less", "<": "below {}"}
CERTAINTY = {"fraction": 1, "percent": 100}
FEWEST_NAMED = 5
_TESTS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_RISK = re.compile(r"risk|prob|chance|likelihood|estimate(?!d)|predicted|gestalt", re.IGNORECASE)
_PERCENT = re.compile(r"%|percent|pct", re.IGNORECASE)


@dataclass(frozen=True)
class RivalUse:
    side: Side = ">="
    limit: float | None = None  # the cut-off of a column of numbers
    levels: tuple[str, ...] = ()  # of a column of text, those that raise an alarm
    probability: Probability | None = None  # None where nobody has said

    @property
    def cut_off(self) -> str:
        """In words. Empty if it has none."""
        if self.limit is None:
            return " or ".join(self.levels)
        return SIDES[self.side].format(spelled(self.limit))

    def alarms(self, values: pd.Series) -> Bools:
        """A blank raises none."""
        if self.limit is None:
            return np.asarray(values.isin(self.levels))
        # A formula's rounding must not tip a value over the limit.
        return np.asarray(_TESTS[self.side](values.to_numpy(np.float64).round(9), self.limit))


def settled(cohort: Cohort, column: str, said: RivalUse) -> RivalUse:
    """Only a bedside score brings its own cut-off. What no longer fits the column is dropped."""
    values = cohort.values[column]
    if not is_number(values):
        levels = tuple(each for each in nameable_levels(cohort, column) if each in said.levels)
        return RivalUse(levels=levels, probability="no")
    use, score = replace(said, levels=()), _score(cohort, column)
    if score and use.limit is None:
        limit = round(score.cut_off, 6)
        use = replace(use, side=">=" if limit == score.cut_off else ">", limit=limit)
    possible = probabilities_for(values)
    if use.probability in possible:
        return use
    name = f"{column} {cohort.table.column(column).unit}"
    if score or values.nunique() <= 2:
        return replace(use, probability="no")
    if "fraction" in possible and not _PERCENT.search(name):
        return replace(use, probability="fraction")
    is_risk = _RISK.search(name) and (_PERCENT.search(name) or "score" not in name.lower())
    return replace(use, probability="percent" if is_risk and "percent" in possible else "no")


def probabilities_for(values: pd.Series) -> list[Probability]:
    """The readings that its values allow."""
    scales: list[Probability] = ["fraction", "percent"] if is_number(values) else []
    return [
        "no",
        *(each for each in scales if 0 <= values.min() <= values.max() <= CERTAINTY[each]),
    ]


def nameable_levels(cohort: Cohort, column: str) -> list[str]:
    """A report names the levels that raise an alarm, so none may point to a few patients."""
    held = pd.Series(cohort.sample.patients).groupby(cohort.values[column].to_numpy()).nunique()
    return [str(level) for level in held.index[held >= FEWEST_NAMED]]


def with_cut_off(cohort: Cohort, column: str, use: RivalUse, sign: str, text: str) -> RivalUse:
    """As typed: a side and a number, or "=" and the levels that raise an alarm."""
    values = cohort.values[column]
    if not is_number(values):
        known = {value_key(level): level for level in nameable_levels(cohort, column)}
        keys = [
            value_key(each) for each in ([text] if value_key(text) in known else text.split(","))
        ]
        if sign != "=" or not known.keys() >= set(keys):
            raise WardlightError(
                f"{column} holds text, so its cut-off is = and the values that raise an alarm, "
                f"among: {', '.join(known.values())}."
            )
        return replace(use, levels=tuple(known[key] for key in keys))
    limit = float(pd.to_numeric(text.strip().removesuffix("%"), errors="coerce"))
    if not np.isfinite(limit):
        raise WardlightError(f"The cut-off of {column} must be a number, not {quoted(text)}.")
    if text.strip().endswith("%") and settled(cohort, column, use).probability == "fraction":
        limit /= 100
    if sign == "=" and values.nunique() == 2 and limit in (values.min(), values.max()):
        sign = ">=" if limit == values.max() else "<="
    for side in SIDES:
        if side == sign:
            return replace(use, side=side, limit=limit)
    raise WardlightError(
        f"Say on which side of {spelled(limit)} {column} raises an alarm, with >=, >, <= or <."
    )


def score_behind(cohort: Cohort, column: str) -> ScoreFormula | None:
    """The bedside score that the column holds, if Wardlight worked it out."""
    formulas = (each.formula for each in cohort.choices.derived if each.name == column)
    return next(map(ScoreFormula.of, formulas), None)


def alarms_at_blanks(cohort: Cohort, column: str, use: RivalUse) -> tuple[Bools, Bools]:
    """Who surely raises an alarm, and who may. A score's known items can settle it."""
    about, values = score_behind(cohort, column), cohort.values
    # Each item's highest value or mean may make a total that the patient never had.
    if about is None or cohort.choices.reduction in ("lowest", "highest", "mean"):
        return np.zeros(len(values), dtype=bool), np.ones(len(values), dtype=bool)
    sources = {name: value_of(values[name]) for term in about.terms for name in term.columns}
    score, items = about.score, [worked_out(term, sources) for term in about.terms]
    low, high = (
        use.alarms(pd.Series(e)) for e in score.total(score.points(*findings(score, items)))
    )
    return low & high, low | high


def _score(cohort: Cohort, column: str) -> Score | None:
    about = score_behind(cohort, column)
    return about.score if about else score_named(column)

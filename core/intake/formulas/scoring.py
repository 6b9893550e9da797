"""Bedside scores as functions of a formula, and what such a formula says of its score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.clinical.catalogue import catalogue
from wardlight.core.clinical.fitting import outside
from wardlight.core.clinical.items import SPELLINGS, Item, meanings_of
from wardlight.core.clinical.scores import SCORES, Score
from wardlight.core.clinical.steps import Bounds
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.operations import Operation, Value, amount, truth
from wardlight.core.intake.formulas.parsing import Term, parse
from wardlight.core.intake.values import value_key

_BY_FUNCTION = {score.function: score for score in SCORES.values()}
_STAND_INS = {"gcs": "A Glasgow Coma Scale below 15", "avpu": "Anything but alert"}
_STOOD_FOR = {"gcs": "a Glasgow Coma Scale below 15", "avpu": "not alert", "confusion": "confusion"}


def findings(score: Score, values: Sequence[Value]) -> list[Bounds]:
    """Each item as its table of points takes it."""
    found = (_bounds(item, value) for item, value in zip(score.items, values, strict=True))
    ends = np.broadcast_arrays(*(end for each in found for end in each))
    return list(map(Bounds, ends[::2], ends[1::2]))


def _bounds(item: Item, value: Value) -> Bounds:
    if item.words in SPELLINGS:
        return Bounds.of(_places(item.words, value))
    # A change of unit must not tip a result over a limit: 19.6 / 2.8 is 7.
    numbers = amount(value).round(9)
    is_wrong = outside(numbers, catalogue()[item.name].possible)
    if item.name == "spo2_scale":
        is_wrong = ~np.isin(numbers, (1, 2))
    low, high = Bounds.of(np.where(is_wrong, np.nan, numbers))
    if value.sides is None:
        return Bounds(low, high)
    # "<90" is anything below 90, however the chart rounds.
    beyond = np.where(np.abs(value.sides) == 1, value.sides * _least_step(item), 0)
    return Bounds(
        np.where(value.sides < 0, -np.inf, low + beyond),
        np.where(value.sides > 0, np.inf, high + beyond),
    )


def _least_step(item: Item) -> float:
    return {"temperature": 0.1, "urea": 1e-6, "crp": 1e-6}.get(item.name, 1)


def _places(measurement: str, value: Value) -> Floats:
    """A word that is not known is missing."""
    meanings, spellings = meanings_of(measurement), SPELLINGS[measurement]
    if value.kind == "text":
        places = {spelling: meanings.index(meaning) for spelling, meaning in spellings.items()}
        return value.by_level(lambda level: places.get(value_key(level), np.nan))
    if "1" in spellings or np.isnan(value.numbers).all():
        return truth(value)
    name = value.name or "A part of it"
    raise WardlightError(
        f"{name} holds numbers, where a score needs one of: {', '.join(meanings)}. Say what each "
        f'means, as in if({name} = 1, "{meanings[0]}", "{meanings[1]}").'
    )


def _total(score: Score, *values: Value) -> Value:
    """Blank unless the total is the same whatever the missing items were."""
    return Value("number", score.total(score.points(*findings(score, values))).exact)


def _is_abnormal(measurement: str, value: Value) -> Value:
    return Value("truth", np.minimum(_places(measurement, value), 1))


SCORE_FUNCTIONS: Mapping[str, Operation] = {
    "not_alert": Operation(partial(_is_abnormal, "avpu")),
    "confused": Operation(partial(_is_abnormal, "confusion")),
    **{
        name: Operation(partial(_total, score), len(score.items), len(score.items))
        for name, score in _BY_FUNCTION.items()
    },
}


@dataclass(frozen=True)
class ScoreFormula:
    """A score's formula is its whole record, so what it assumes is read from there."""

    score: Score
    terms: tuple[Term, ...]  # one for each item

    @classmethod
    def of(cls, formula: str) -> "ScoreFormula | None":
        """None unless the formula is one score and nothing else."""
        tree = parse(formula)
        score = _BY_FUNCTION.get(tree.name) if tree.kind == "call" else None
        return cls(score, tree.parts) if score and len(tree.parts) == len(score.items) else None

    @property
    def title(self) -> str:
        """With its assumptions, so that they show wherever it is named."""
        title, assumed = self.score.title, self.assumptions
        return f"{title} (assuming {assumed})" if assumed else title

    @property
    def assumptions(self) -> str:
        return ", ".join(self._assumed())

    def _assumed(self) -> Iterator[str]:
        for item, term in zip(self.score.items, self.terms, strict=True):
            fills = [t.parts[1] for t in term.walk() if _is_fill(t)]
            constants = (t for t in term.walk() if t.kind in ("number", "text"))
            value = fills[0].name if fills else "" if term.columns else next(constants).name
            if value and (fills or value != item.default):
                yield assumption(item, value) + " where blank" * bool(fills)

    def notes(self) -> list[str]:
        """Whom it is for, where it is from, and what stands in for an item."""
        score = self.score
        notes = [f"{score.title} is for {score.meant_for}. Source: {score.source}."]
        for item, term in zip(score.items, self.terms, strict=True):
            calls = {each.name for each in term.walk() if each.kind == "call"}
            used = "avpu" if "not_alert" in calls else "gcs" if "<" in calls else item.name
            if used != item.name and item.name in _STOOD_FOR:
                notes.append(f"{_STAND_INS[used]} counts as {_STOOD_FOR[item.name]}.")
            if item.default and (term.kind, term.name) == ("number", item.default):
                notes.append(f"Everyone is on {assumption(item, item.default)}.")
        return notes


def account_of(column: DerivedColumn) -> str:
    """Whatever a score's column is called, this says what it assumes and whom it is for."""
    sentence = f"{column.name} is worked out as {column.formula}."
    if (about := ScoreFormula.of(column.formula)) is None:
        return sentence
    title = [f"It is {about.title}."] * (about.title not in column.name)
    return " ".join([sentence, *title, *about.notes()])


def _is_fill(term: Term) -> bool:
    is_choice = (term.kind, term.name, len(term.parts)) == ("call", "if", 3)
    return is_choice and term.parts[0].name == "missing" and not term.parts[1].columns


def assumption(item: Item, value: str) -> str:
    """In the words that follow "assuming"."""
    for name in filter(SPELLINGS.__contains__, item.ways):
        if meaning := SPELLINGS[name].get(value_key(value)):
            return {"air": "room air", "no": "no confusion", "yes": "confusion"}.get(
                meaning, meaning
            )
    label = "GCS" if "gcs" in item.ways else "FiO₂" if "fio2" in item.ways else item.label
    return f"{label} {value}"

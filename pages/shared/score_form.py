"""Saying where each item of a bedside score comes from, and what its codes mean."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from wardlight.core.clinical.items import SPELLINGS, Item, meanings_of
from wardlight.core.clinical.scores import SCORES, Score
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas import bedside
from wardlight.core.intake.formulas.bedside import UNKNOWN, ScoreChoices, Supply
from wardlight.core.intake.formulas.scoring import assumption
from wardlight.core.intake.table import Table
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

_ASSUMED = "\1"  # marks an option that is no column
_WIDTH = 200


@dataclass
class _Answers:
    """They hold for one file, and for every score on it."""

    assumed: dict[str, str] = field(default_factory=dict)
    codes: dict[str, dict[str, str]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    def take(self, item: Item, option: str) -> None:
        is_assumed = option.startswith(_ASSUMED)
        self.columns[item.name] = "" if is_assumed else option
        self.assume(item.name, option[1:] if is_assumed else "")

    def assume(self, name: str, value: str) -> None:
        self.assumed = {n: v for n, v in (self.assumed | {name: value}).items() if v}

    def choices(self, table: Table) -> ScoreChoices:
        codes = {name: dict(each) for name, each in self.codes.items() if name in table.values}
        return ScoreChoices(dict(self.assumed), codes, dict(self.columns), dict(self.units))


def _answers(table: Table, key: str) -> _Answers:
    view, file = visitor().view, table.file_hash.digest()
    if view.get(("score answers", key), (None,))[0] != file:
        view["score answers", key] = file, _Answers()
    answers: _Answers = view["score answers", key][1]
    return answers


def ask_about(score: Score, table: Table, key: str, whole: bool) -> ScoreChoices | None:
    """The answers; or None while one is open. The form folds away once none is."""
    answers, problem = _answers(table, key), None
    try:
        bedside.score_column(score, table, answers.choices(table), whole)
    except WardlightError as error:
        problem = error
    if problem:
        st.warning(escape_markdown(problem.message))
    with st.expander(f"Where each item of {score.title} comes from", expanded=bool(problem)):
        with st.container(horizontal=True):
            supplies = [_pick_supply(item, table, answers, key, whole) for item in score.items]
        for item, supply in zip(score.items, supplies, strict=True):
            if supply:
                _ask_about_values(item, supply, answers, f"{key}_{item.name}")
    return None if problem else answers.choices(table)


def _pick_supply(
    item: Item, table: Table, answers: _Answers, key: str, whole: bool
) -> Supply | None:
    supply = None
    with suppress(WardlightError):  # several could serve
        supply = bedside.supply_of(item, table, answers.choices(table))
    constants = ("1", "2") if item.default else (item.usual,) if item.usual else ()
    has_words = any(name in SPELLINGS for name in item.ways)
    options = {
        **as_they_are([each.column.name for each in bedside.supplies(item, table)]),
        **{_ASSUMED + each: f"Assume {assumption(item, each)}" for each in constants},
        **({} if whole else {_ASSUMED + UNKNOWN: "Not recorded"}),
        **as_they_are([c.name for c in table.columns if has_words or c.kind == "number"]),
    }
    now = supply.column.name if supply else _ASSUMED + answers.assumed.get(item.name, item.default)
    store, key = partial(answers.take, item), f"{key}_{item.name}"
    pick(item.label, options, now if now in options else None, store, key=key, width=_WIDTH)
    return supply


def _ask_about_values(item: Item, supply: Supply, answers: _Answers, key: str) -> None:
    name, units = supply.column.name, [unit.name for unit in supply.units()]
    label, unclear = escape_markdown(name), supply.unclear_values()
    if len(units) > 1:
        said, store = answers.units.get(name), partial(answers.units.__setitem__, name)
        said = said if said in units else None
        pick(f"Unit of {label}", as_they_are(units), said, store, key=f"{key}_unit", width=_WIDTH)
    if 0 < len(unclear) <= bedside.MOST_CODES:
        codes = answers.codes.setdefault(name, {})
        meanings = as_they_are([*meanings_of(supply.measurement), UNKNOWN])
        with st.container(horizontal=True):
            for place, value in enumerate(unclear):
                pick(
                    f"{label} “{escape_markdown(value)}” means",
                    meanings,
                    codes.get(value) if codes.get(value) in meanings else None,
                    partial(codes.__setitem__, value),
                    key=f"{key}_code_{place}",
                    width=_WIDTH,
                )
    if item.name == "oxygen" and supply.column.missing:
        st.checkbox(
            f"Assume room air where {label} is blank",
            **bind(
                f"{key}_blanks",
                "oxygen" in answers.assumed,
                lambda is_assumed: answers.assume("oxygen", item.usual * is_assumed),
            ),
        )


def pick_score(label: str, key: str, table: Table | None, **settings: Any) -> Score | None:
    """Those that the table's columns allow come first, and the rest say what they lack."""
    view = visitor().view
    allowed = list(SCORES.values()) if table is None else bedside.allowed_scores(table)
    options = {"": "None", **{score.key: score.title for score in allowed}}
    options |= {k: f"{s.title} (items not found)" for k, s in SCORES.items() if s not in allowed}
    pick(label, options, view.get(key, ""), partial(view.__setitem__, key), key=key, **settings)
    return SCORES.get(view.get(key, ""))


def offer_adding(
    score: Score, table: Table, key: str, label: str, add: Callable[[DerivedColumn], None]
) -> None:
    """For a cohort, to which the score is added as a derived column. `key` is its picker's."""

    def added() -> None:
        add(column)
        visitor().view[key] = ""

    st.caption(escape_markdown(f"{score.title} is for {score.meant_for}."))
    if (choices := ask_about(score, table, "cohort_score", whole=True)) is not None:
        column = bedside.score_column(score, table, choices)
        text = escape_markdown(label.format(column.name))
        st.button(text, key=f"{key}_add", type="primary", on_click=added)

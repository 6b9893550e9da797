"""Step 3: what is predicted, what it is called, and which end is worse."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.pages.cohort.changes import change_question, choose_cohort
from wardlight.pages.cohort.kinds import KINDS
from wardlight.pages.shared.pick import as_they_are, pick

TITLE = "What is predicted?"


def answer(analysis: Analysis) -> str:
    if analysis.problem:
        return analysis.choices.cohort.outcome
    return analysis.cohort.sample.outcome.type.subject


def show(analysis: Analysis) -> None:
    table, chosen = analysis.table, analysis.resolved
    outcome, kind = st.columns(2)
    with outcome:
        pick(
            "What to predict",
            as_they_are([column.name for column in table.columns]),
            chosen.outcome or None,
            lambda name: change_question(lambda now: now.with_outcome(name)),
            key="outcome",
            prompt="Choose the outcome",
            help="The column that holds the outcome, such as death or a severity score.",
        )
    if not chosen.outcome:
        return
    values = table.values[chosen.outcome]
    kinds = {
        name: each.TITLE
        for name, each in KINDS.items()
        if name == chosen.kind or each.suits(values)
    }
    with kind:
        pick(
            "It is",
            kinds,
            chosen.kind or (None if len(kinds) > 1 else "binary"),
            lambda kind: choose_cohort(
                kind=kind, follow_up=(), horizon=None, competing=(), censored=(), events=()
            ),
            key="outcome_kind",
            prompt="Choose its kind",
            disabled=len(kinds) == 1,
        )
    KINDS[chosen.kind or "binary"].show(analysis)

"""Step 3: what is predicted, what it is called, and which end is worse."""

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.outcome import LONGEST_LABEL, EventNeededError
from wardlight.pages.cohort.changes import change_question, choose_cohort
from wardlight.pages.cohort.kinds import KINDS, classes, ordered
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import pick

TITLE = "What is predicted?"


def answer(analysis: Analysis) -> str:
    if analysis.problem:
        return analysis.choices.cohort.outcome or "Not yet chosen"
    outcome = analysis.cohort.sample.outcome
    end = ", but which end is worse?" if outcome.lacks_worse_end else ""
    return outcome.type.question + end


def is_unanswered(analysis: Analysis) -> bool:
    """Whether it has no answer to propose."""
    if analysis.problem:
        return not analysis.resolved.outcome or isinstance(analysis.problem, EventNeededError)
    return analysis.cohort.sample.outcome.lacks_worse_end


def show(analysis: Analysis) -> None:
    table, chosen = analysis.table, analysis.resolved
    outcome, kind, name = st.columns(3)
    with outcome:
        pick(
            "What to predict",
            {column.name: ": ".join(column.titles) for column in table.columns},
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
        key: each.TITLE for key, each in KINDS.items() if key == chosen.kind or each.suits(values)
    }
    with kind:
        pick(
            "It is",
            kinds,
            chosen.kind or (None if len(kinds) > 1 else "binary"),
            lambda kind: choose_cohort(
                kind=kind,
                label="",
                worse=None,
                follow_up=(),
                horizon=None,
                competing=(),
                censored=(),
                events=(),
                levels=(),
                merged=(),
                urgent=(),
            ),
            key="outcome_kind",
            prompt="Choose its kind",
            disabled=len(kinds) == 1,
        )
    own = "" if analysis.problem else analysis.cohort.sample.outcome.label
    name.text_input(
        "What to call it",
        max_chars=LONGEST_LABEL,
        placeholder="Such as: death within 6 months",
        help="Every result, the report and the bedside sentence use this name.",
        **bind("outcome_label", chosen.label or own, lambda label: choose_cohort(label=label)),
    )
    if not chosen.kind:
        ordered.offer(analysis)
        classes.offer(analysis)
    KINDS[chosen.kind or "binary"].show(analysis)

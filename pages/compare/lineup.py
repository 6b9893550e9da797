"""The models that this visitor compares, and how many of them have run."""

from dataclasses import dataclass, replace

import streamlit as st

from wardlight.core.validation.lineup import (
    SOURCES,
    Candidate,
    Source,
    Turnout,
    distinct,
    standard_lineup,
)
from wardlight.pages.compare.runs import finished
from wardlight.pages.shared.binding import bind_field
from wardlight.pages.shared.state import visitor


@dataclass
class _Chosen:
    source: Source = "defaults"


def chosen_lineup() -> list[Candidate]:
    state = visitor()
    seed = state.validation.seed
    standard = standard_lineup(
        state.kind,
        state.own(_Chosen).source,
        selection=state.selection,
        relief=state.chosen_relief,
        seed=seed,
    )
    # With another seed, opening a row would deal the folds anew and show other figures.
    pinned = [
        Candidate(f"Pinned: {recipe.describe(state.kind)}", replace(recipe, seed=seed))
        for recipe in state.pinned
    ]
    return distinct([*pinned, *standard])


def choose_source() -> None:
    st.selectbox(
        "Settings",
        list(SOURCES),
        format_func=SOURCES.__getitem__,
        help="The defaults are those that the Model page starts from. The paper's settings were "
        "chosen for its own patients, and may suit yours badly.",
        width=190,
        **bind_field(visitor().own(_Chosen), "source", "compare_source"),
    )


def comparison_turnout() -> Turnout | None:
    """None unless a comparison was begun on the present folds."""
    candidates = chosen_lineup()
    results = finished(candidates)
    return Turnout.of(results, len(candidates)) if results else None

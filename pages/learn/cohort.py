"""The patients for a paper's rerun: a public cohort, its built-in stand-in, or an upload."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from wardlight.core.analysis.derived import Derived
from wardlight.core.analysis.setup import Setup
from wardlight.core.analysis.source import Files, Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import Cohort, CohortChoices
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import values_of
from wardlight.data.examples import EXAMPLES
from wardlight.lessons.parts.cohorts import UPLOAD, example, is_at_hand
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.reading import show_failure
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown

MOST_OUTCOME_VALUES = 20
# In the view, and so apart from the Cohort page's file, which a lesson must not disturb.
_UPLOADED = "lesson_upload"


@dataclass(frozen=True)
class Chosen:
    cohort: Derived[Cohort]
    note: str = ""


def choose_cohort(wanted: str, stand_in: str) -> Chosen:
    """The `wanted` cohort; or the stand-in, having drawn what it takes to get the other."""
    chosen = _uploaded() if wanted == UPLOAD else _public(wanted)
    if chosen is None:
        st.warning(f"Meanwhile, it runs on: {EXAMPLES[stand_in].title}.")
    return chosen or _example(stand_in)


def _example(key: str) -> Chosen:
    return Chosen(current().cache.derive(example, key, keep=0), f"Source: {EXAMPLES[key].source}.")


def _public(key: str) -> Chosen | None:
    if is_at_hand(key):
        return _example(key)
    help = "A public file, fetched once and kept on this machine. Nothing of yours is sent."
    if st.button("Download this cohort", key="lesson_download", help=help):
        try:
            with st.spinner("Downloading"):
                example(key)
        except WardlightError as error:
            st.error(escape_markdown(error))
        else:
            return _example(key)
    return None


def _uploaded() -> Chosen | None:
    view = visitor().view

    def take_file() -> None:
        file = st.session_state["lesson_file"]
        view[_UPLOADED] = Setup(Files(Source(file.name, file.getvalue()))) if file else None

    st.file_uploader(
        "The file",
        key="lesson_file",
        on_change=take_file,
        help="One row for each patient. It is read as on the Cohort page, for this lesson alone.",
    )
    upload: Setup | None = view.get(_UPLOADED)
    if upload is None:
        return None
    try:
        table = upload.table
    except WardlightError as error:
        if (options := show_failure(error, upload.choices.reading)) != upload.choices.reading:
            view[_UPLOADED] = upload.with_(reading=options)
            st.rerun()
        return None
    _show_choices(upload.choices.cohort, table)
    return Chosen(upload.derived_cohort()) if upload.choices.cohort.events else None


def _choose(**changes: Any) -> None:
    view = visitor().view
    view[_UPLOADED] = view[_UPLOADED].with_(
        cohort=replace(view[_UPLOADED].choices.cohort, **changes)
    )


def _show_choices(choices: CohortChoices, table: Table) -> None:
    names = [column.name for column in table.columns]
    outcome = choices.outcome
    pick(
        "Outcome",
        as_they_are([n for n in names if 2 <= table.values[n].nunique() <= MOST_OUTCOME_VALUES]),
        outcome or None,
        lambda name: _choose(outcome=name, events=(), exclude=()),
        key="lesson_outcome",
        help="The column that says how ill each patient became.",
    )
    if not outcome:
        return
    st.multiselect(
        "Severe means",
        list(values_of(table.values[outcome])),
        help="The values that count as the event.",
        **bind("lesson_events", list(choices.events), lambda v: _choose(events=tuple(v))),
    )
    st.multiselect(
        "Leave out",
        [name for name in names if name != outcome],
        help="Columns that give the outcome away, such as later treatment.",
        **bind("lesson_out", list(choices.exclude), lambda v: _choose(exclude=tuple(v))),
    )

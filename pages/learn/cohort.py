"""The patients for a paper's rerun: a public cohort, its built-in stand-in, or an upload."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import Cohort, CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions, Table
from wardlight.core.intake.values import values_of
from wardlight.data.examples import EXAMPLES
from wardlight.lessons.parts.cohorts import UPLOAD, example, is_at_hand
from wardlight.pages.shared.binding import bind
from wardlight.pages.shared.pick import as_they_are, pick
from wardlight.pages.shared.reading import show_failure
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

MOST_OUTCOME_VALUES = 20


@dataclass(frozen=True)
class Chosen:
    key: Hashable
    load: Callable[[], Cohort]
    note: str = ""


@dataclass
class _Upload:
    """Apart from the Cohort page's file, which a lesson must not disturb."""

    name: str = ""
    content: bytes = b""
    options: ReadOptions = NO_OVERRIDES
    table: Table | None = None
    failure: WardlightError | None = None
    choices: CohortChoices = field(default_factory=lambda: CohortChoices(""))
    files_read: int = 0

    def take_file(self) -> None:
        if file := st.session_state["lesson_file"]:
            self.name, self.content = file.name, file.getvalue()
            self.read(NO_OVERRIDES)
        else:
            self.content, self.table, self.failure = b"", None, None

    def read(self, options: ReadOptions) -> None:
        self.options, self.table, self.failure = options, None, None
        self.choices = CohortChoices("")
        self.files_read += 1
        try:
            self.table = read_table(self.content, self.name, options)
        except WardlightError as error:
            self.failure = error

    def choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)


def choose_cohort(wanted: str, stand_in: str) -> Chosen:
    """The `wanted` cohort; or the stand-in, having drawn what it takes to get the other."""
    chosen = _uploaded() if wanted == UPLOAD else _public(wanted)
    if chosen is None:
        st.warning(f"Meanwhile, it runs on: {EXAMPLES[stand_in].title}.")
    return chosen or _example(stand_in)


def _example(key: str) -> Chosen:
    return Chosen(key, partial(example, key), f"Source: {EXAMPLES[key].source}.")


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
    own = visitor().own(_Upload)
    st.file_uploader(
        "The file",
        key="lesson_file",
        on_change=own.take_file,
        help="One row for each patient. It is read as on the Cohort page, for this lesson alone.",
    )
    if own.failure and (options := show_failure(own.failure, own.options)) != own.options:
        own.read(options)
        st.rerun()
    if own.table is None:
        return None
    _show_choices(own, own.table)
    if not own.choices.events:
        return None
    return Chosen((own.files_read, own.choices), partial(build_cohort, own.table, own.choices))


def _show_choices(own: _Upload, table: Table) -> None:
    names = [column.name for column in table.columns]
    outcome = own.choices.outcome
    pick(
        "Outcome",
        as_they_are([n for n in names if 2 <= table.values[n].nunique() <= MOST_OUTCOME_VALUES]),
        outcome or None,
        lambda name: setattr(own, "choices", CohortChoices(name)),
        key="lesson_outcome",
        help="The column that says how ill each patient became.",
    )
    if not outcome:
        return
    st.multiselect(
        "Severe means",
        list(values_of(table.values[outcome])),
        help="The values that count as the event.",
        **bind("lesson_events", list(own.choices.events), lambda v: own.choose(events=tuple(v))),
    )
    st.multiselect(
        "Leave out",
        [name for name in names if name != outcome],
        help="Columns that give the outcome away, such as later treatment.",
        **bind("lesson_out", list(own.choices.exclude), lambda v: own.choose(exclude=tuple(v))),
    )

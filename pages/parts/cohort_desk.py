"""The file and the choices on the Cohort page.

Each change takes effect at once and in full, so no other page sees a cohort that is out of date.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core.errors import WardlightError
from core.intake.choices import carried_over
from core.intake.cohort import Cohort, CohortChoices, build_cohort
from core.intake.read import read_table
from core.intake.table import NO_OVERRIDES, ReadOptions, Table
from data.examples import EXAMPLES
from pages.parts.state import Visitor, visitor
from pages.parts.text import plain

STALE = "The page below is not yet up to date."


@dataclass(frozen=True)
class Source:
    name: str
    content: Callable[[], bytes]
    example: str | None = None

    @classmethod
    def of_example(cls, key: str) -> "Source":
        return cls(EXAMPLES[key].file.name, EXAMPLES[key].file.content, key)


@dataclass(frozen=True)
class Failure:
    """A file that could not be read. The one before it stays in use."""

    source: Source
    options: ReadOptions
    error: WardlightError


@dataclass
class Desk:
    source: Source = field(default_factory=lambda: Source.of_example("simulated"))
    table: Table | None = None
    choices: CohortChoices = field(default_factory=lambda: CohortChoices(""))  # as asked for
    cohort: Cohort | None = None
    problem: WardlightError | None = None  # why the choices give no cohort
    failure: Failure | None = None
    revision: int = 0  # renews the predictor table, which would otherwise replay old ticks
    uploads_cleared: int = 0

    @property
    def resolved(self) -> CohortChoices:
        return self.cohort.choices if self.cohort else self.choices

    def open(self, source: Source, options: ReadOptions = NO_OVERRIDES) -> None:
        """Read a new file, or the present one in another way."""
        state = visitor()
        with st.spinner(f"Reading {plain(source.name)}. {STALE}", show_time=True):
            try:
                table = read_table(source.content(), source.name, options)
            except WardlightError as error:
                self.failure = Failure(source, options, error)
                return
            if source is self.source and self.table:
                choices = carried_over(self.choices, self.table, table)
            else:
                choices = EXAMPLES[source.example].choices if source.example else CohortChoices("")
            self.source, self.table, self.failure = source, table, None
            self._build(state, choices, renew=True)

    def forget_failure(self) -> None:
        self.failure = None
        self.uploads_cleared += 1

    def choose(self, choices: CohortChoices, renew: bool = True) -> None:
        state = visitor()
        with st.spinner(f"Preparing the cohort. {STALE}", show_time=True):
            self._build(state, choices, renew)

    def _build(self, state: Visitor, choices: CohortChoices, renew: bool) -> None:
        """Makes no call to Streamlit, where a click elsewhere would stop the change halfway."""
        assert self.table is not None
        cohort, problem = None, None
        try:
            cohort = build_cohort(self.table, choices) if choices.outcome else None
        except WardlightError as error:
            problem = error
        if cohort and self.source.example:
            cohort = replace(cohort, name=EXAMPLES[self.source.example].title)
        self.choices, self.cohort, self.problem = choices, cohort, problem
        self.revision += renew
        state.use_cohort(cohort)

    def change(self, **changes: Any) -> None:
        self.choose(replace(self.choices, **changes))


def desk() -> Desk:
    """The visitor's desk, caught up with a cohort that was set elsewhere."""
    state = visitor()
    own = state.own(Desk)
    if state.cohort is not None and state.cohort is not own.cohort:
        own.cohort, own.table, own.problem = state.cohort, state.cohort.table, None
        example = EXAMPLES.get(own.source.example or "")
        untouched = example is not None and not own.revision
        own.choices = example.choices if example and untouched else state.cohort.choices
        own.revision += 1
    return own

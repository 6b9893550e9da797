"""The file and the choices on the Cohort page.

Changes take effect in turn and in full. While one is under way, no page shows the cohort before it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import carried_over
from wardlight.core.intake.cohort import Cohort, CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions, Table
from wardlight.data.examples import EXAMPLES
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.state import Visitor, visitor
from wardlight.pages.shared.text import escape_markdown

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
class CohortPageState:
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

        def read(state: Visitor) -> None:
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

        _in_turn(f"Reading {source.name}", read)

    def forget_failure(self) -> None:
        self.failure = None
        self.uploads_cleared += 1

    def choose(self, choices: CohortChoices, renew: bool = True) -> None:
        self._rebuild(lambda: choices, renew)

    def change(self, **changes: Any) -> None:
        self._rebuild(lambda: replace(self.choices, **changes), renew=True)

    def _rebuild(self, choices: Callable[[], CohortChoices], renew: bool) -> None:
        seen = self.table

        def build(state: Visitor) -> None:
            # A choice made while another file was being read was about the file before it.
            if self.table is seen:
                self._build(state, choices(), renew)

        _in_turn("Preparing the cohort", build)

    def _build(self, state: Visitor, choices: CohortChoices, renew: bool) -> None:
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


def _in_turn(label: str, change: Callable[[Visitor], None]) -> None:
    """Make `change` after those before it. It goes on if the visitor leaves the page."""
    state = visitor()
    before = state.cohort_change

    def work(_: Job[None]) -> None:
        if before:
            before.finished.wait()
        change(state)

    job = state.cohort_change = Job(label, work)
    with st.spinner(f"{escape_markdown(label)}. {STALE}", show_time=True):
        job.finished.wait()
    if job.failure:
        st.error(job.failure)


def settled_or_progress() -> bool:
    """Whether the cohort is up to date. If not, this has drawn what is being done to it."""
    job = visitor().cohort_change
    if job is None or job.finished.is_set():
        return True
    wait_for(job, escape_markdown(job.key))
    return job.finished.is_set()


def page_state() -> CohortPageState:
    """The visitor's desk, caught up with a cohort that was set elsewhere."""
    state = visitor()
    own = state.own(CohortPageState)
    if state.cohort is not None and state.cohort is not own.cohort:
        own.cohort, own.table, own.problem = state.cohort, state.cohort.table, None
        example = EXAMPLES.get(own.source.example or "")
        untouched = example is not None and not own.revision
        own.choices = example.choices if example and untouched else state.cohort.choices
        own.revision += 1
    return own

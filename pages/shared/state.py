"""All that is one visitor's. It lives in their tab's session and is shared with nobody."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices, Work
from wardlight.core.analysis.derived import Cache
from wardlight.core.analysis.source import Files
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import ReadOptions
from wardlight.data.examples import EXAMPLES, OPENING
from wardlight.pages.server.reload import kept_across_reloads
from wardlight.pages.shared.examples import common_cache, example_source
from wardlight.pages.shared.jobs import Job, Jobs, wait_for
from wardlight.pages.shared.text import escape_markdown

PageState = TypeVar("PageState")
Change = Callable[[Analysis], Analysis]

STALE = "The page below is not yet up to date."


@dataclass(frozen=True)
class Unread:
    """A file that could not be read. The one before it stays in use."""

    name: str
    error: WardlightError
    options: ReadOptions
    retry: Callable[[ReadOptions], None] | None  # None if no option could help


@dataclass
class Visitor:
    analysis: Analysis
    jobs: Jobs = field(default_factory=Jobs)
    # What is in view, such as the open tab. No result depends on it.
    view: dict[Any, Any] = field(default_factory=dict)
    unread: Unread | None = None
    # The latest reading or rebuilding of the cohort. Its key says what it is doing.
    cohort_change: Job[None] | None = None
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def page_state(self, kind: type[PageState]) -> PageState:
        """A typed part of `view`, made on first use."""
        if kind not in self.view:
            self.view[kind] = kind()
        state: PageState = self.view[kind]
        return state

    def change(self, change: Change) -> None:
        """For a change that leaves the cohort as it is. Any thread may make one."""
        with self._lock:
            self.analysis = change(self.analysis)

    def record(self, work: Work, begun: Analysis) -> None:
        """Note work that has finished, though the choices may have moved on since it was begun."""
        self.change(
            lambda now: (
                now.recording(work, begun.folds_id)
                if now.files.cohort == begun.files.cohort
                else now
            )
        )

    def change_cohort(self, label: str, change: Change) -> None:
        """Make `change` after those before it. It goes on if the visitor leaves the page."""
        earlier = self.cohort_change

        def build(before: Analysis) -> Analysis:
            after = change(before)
            if after.problem or before.problem or after.dataset().key != before.dataset().key:
                self.jobs.drop_all("cohort/")
            return after

        def work(_: Job[None]) -> None:
            if earlier:
                earlier.finished.wait()
            self.change(build)

        job = self.cohort_change = Job(label, work)
        with st.spinner(f"{escape_markdown(label)}. {STALE}", show_time=True):
            job.finished.wait()
        if job.failure:
            st.error(job.failure)

    def settled_or_progress(self) -> bool:
        """Whether the cohort is up to date. If not, this has drawn what is being done to it."""
        job = self.cohort_change
        if job is None or job.finished.is_set():
            return True
        wait_for(job, escape_markdown(job.key))
        return job.finished.is_set()

    @property
    def is_changing_cohort(self) -> bool:
        return self.cohort_change is not None and not self.cohort_change.finished.is_set()

    def describe(self) -> str:
        if self.cohort_change and self.is_changing_cohort:
            return f"{self.cohort_change.key}…"
        analysis = self.analysis
        if analysis.problem:
            return "No cohort is ready yet."
        sample, outcome = analysis.cohort.sample, analysis.cohort.sample.outcome
        parts = [analysis.cohort.name, f"{sample.patient_count:,} patients"]
        parts.append(outcome.type.in_brief(sample))
        return " · ".join([*parts, analysis.recipe.describe(analysis.kind)])


def opening_analysis() -> Analysis:
    """A new visitor's, with a cache of their own."""
    key = os.environ.get("WARDLIGHT_EXAMPLE") or OPENING
    if key not in (offered := [name for name, example in EXAMPLES.items() if example.offline]):
        raise WardlightError(f"WARDLIGHT_EXAMPLE must be one of {', '.join(offered)}.")
    choices = Choices(cohort=EXAMPLES[key].choices)
    analysis = Analysis(Files(example_source(key)), choices, Cache(common_cache))
    analysis.derived_cohort().get()
    return analysis


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = kept_across_reloads(lambda: Visitor(opening_analysis()))
    state: Visitor = st.session_state["visitor"]
    return state


def current() -> Analysis:
    return visitor().analysis


def change(change: Change) -> None:
    visitor().change(change)


def choose(**choices: Any) -> None:
    change(lambda analysis: analysis.with_(**choices))

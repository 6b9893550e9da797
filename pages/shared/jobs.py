"""Long work off the page's thread: it shows progress, and a newer request cancels it."""

import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import streamlit as st

from wardlight.core.analysis.derived import Derived
from wardlight.core.errors import log_without_data
from wardlight.core.work import Cancelled, cancellable
from wardlight.pages.server.failures import explain, show_errors

Result = TypeVar("Result")

# Work that ends this soon is drawn at once, with no flash of a progress bar.
PATIENCE_SECONDS = 0.4
POLL_SECONDS = 0.25


class Job(Generic[Result]):
    def __init__(self, key: Hashable, work: Callable[["Job[Result]"], Result]) -> None:
        self.key = key
        self.cancel = threading.Event()
        self.finished = threading.Event()
        self.has_something = threading.Event()  # to show: its end, or a part
        self.steps = (0, 0)
        self.so_far: Any = None
        self.result: Result | None = None
        self.failure = ""
        # A thread each, so that nobody queues behind another visitor's long job.
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def progress(self, done: int, total: int) -> None:
        self.steps = (done, total)

    def publish(self, so_far: Any) -> None:
        self.so_far = so_far
        self.has_something.set()

    def _run(self, work: Callable[["Job[Result]"], Result]) -> None:
        try:
            with cancellable(self.cancel):
                self.result = work(self)
        except Cancelled:
            pass
        except Exception as error:
            log_without_data(error)
            self.failure = explain(error)
        finally:
            self.finished.set()
            self.has_something.set()


class Jobs:
    """One visitor's work: the latest job in each named slot."""

    def __init__(self) -> None:
        self._slots: dict[str, Job[Any]] = {}
        weakref.finalize(self, _cancel_all, self._slots)

    def find(self, slot: str, wanted: Derived[Any]) -> Job[Any] | None:
        job = self._slots.get(slot)
        return job if job is not None and job.key == wanted.key else None

    def start(
        self, slot: str, wanted: Derived[Result], work: Callable[[Job[Any]], Any] | None = None
    ) -> Job[Result]:
        """The slot's job for `wanted`. It does `work` if there is more to do than getting it."""
        job = self.find(slot, wanted)
        if job is None:
            self.drop(slot)
            work = work or (lambda job: wanted.get(job.progress, job.publish))
            job = self._slots[slot] = Job(wanted.key, work)
        return job

    def drop(self, slot: str) -> None:
        if job := self._slots.pop(slot, None):
            job.cancel.set()

    def drop_all(self, prefix: str = "") -> None:
        for slot in [slot for slot in self._slots if slot.startswith(prefix)]:
            self.drop(slot)


def _cancel_all(slots: dict[str, Job[Any]]) -> None:
    for job in slots.values():
        job.cancel.set()


def wait_for(
    job: Job[Result],
    label: str,
    show_so_far: Callable[[Any], None] | None = None,
    patience: float = PATIENCE_SECONDS,
    show_failure: bool = True,
) -> Result | None:
    """The job's result; or None, having drawn its failure or its progress.

    The page reruns by itself when the job ends.
    """
    (job.has_something if show_so_far else job.finished).wait(patience)
    if job.finished.is_set():
        if job.failure and show_failure:
            st.error(job.failure)
        return job.result

    def draw() -> None:
        done, total = job.steps
        st.progress(done / max(total, 1), f"{label}: {done:,} of {total:,}" if total else label)
        if show_so_far is not None and job.so_far is not None:
            show_so_far(job.so_far)

    rerun_when_done(job, draw)
    return None


def rerun_when_done(job: Job[Any], draw_meanwhile: Callable[[], None] = lambda: None) -> None:
    drawn = False

    @st.fragment(run_every=POLL_SECONDS)
    def watch() -> None:
        nonlocal drawn
        # Waiting here, not between polls, ends the wait the moment the job does.
        if drawn and job.finished.wait(POLL_SECONDS * 0.6):
            st.rerun()
        drawn = True
        with show_errors():
            draw_meanwhile()

    watch()

"""Run a list of models in the background. What has finished outlives a cancel."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wardlight.core.phrases import counted
from wardlight.core.validation.leaderboard import Row, failure_notes, finished_rows
from wardlight.core.validation.lineup import Candidate, Result
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current, visitor
from wardlight.pages.shared.text import escape_markdown

TABLE_ROW_HEIGHT = 28


def run_on_request(
    name: str, candidates: list[Candidate], noun: str, action: DeltaGenerator
) -> bool:
    """Put Run or Cancel in `action`, and list results as they come. True while it is running."""
    state, slot = visitor(), f"cohort/{name}"
    analysis = state.analysis
    wanted = analysis.results(candidates)
    job = state.jobs.find(slot, wanted)
    if job is not None and not job.finished.is_set():
        action.button("Cancel", key=f"{name}_cancel", on_click=state.jobs.drop, args=(slot,))
        wait_for(job, f"Running the {noun}s", _show_so_far, patience=0)
        if job.finished.is_set():
            st.rerun()
        return True
    if job is not None and job.failure:
        st.error(job.failure)
    state.jobs.drop(slot)
    # Read again, since the job may have recorded its last result a moment ago.
    analysis = state.analysis
    done = analysis.finished(candidates)
    waiting = [each for each in candidates if each not in done]

    def work(job: Job[None]) -> None:
        results = list(analysis.results(done).get())
        for result, finished in analysis.run(waiting, job.progress):
            state.record(finished, analysis)
            results.append(result)
            job.publish((finished_rows(reversed(results)), failure_notes(results)))

    def start() -> None:
        state.jobs.start(slot, wanted, work)

    over = f"All {len(candidates)} have run" if len(candidates) > 1 else "Nothing to run"
    more = "more " if done else ""
    action.button(
        f"Run {counted(len(waiting), more + noun)}" if waiting else over,
        key=f"{name}_run",
        type="primary",
        disabled=not waiting,
        help="All use the same folds, and you can cancel." if waiting else None,
        on_click=start,
    )
    return False


def results_or_progress(name: str, candidates: list[Candidate]) -> list[Result] | None:
    """Of those that have been run. They are fitted again if the file has changed since."""
    derived = current().results(current().finished(candidates))
    results = result_or_progress(f"cohort/{name} again", derived, "Running them again")
    return None if results is None else list(results)


def _show_so_far(so_far: tuple[list[Row], list[str]]) -> None:
    rows, failures = so_far
    if rows:
        st.dataframe(rows, hide_index=True, height="content", row_height=TABLE_ROW_HEIGHT)
    for note in failures:
        st.warning(escape_markdown(note))

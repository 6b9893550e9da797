"""Run a list of models in the background. What has finished outlives a cancel."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wardlight.core.phrases import counted
from wardlight.core.recipe import Recipe
from wardlight.core.validation import lineup
from wardlight.core.validation.leaderboard import Row, failure_notes, finished_rows
from wardlight.core.validation.lineup import Candidate, Result
from wardlight.core.validation.study import Study
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown

TABLE_ROW_HEIGHT = 28


@dataclass
class _Finished:
    # Weak, so that results go with their cohort.
    by_study: WeakKeyDictionary[Study, dict[Recipe, Result]] = field(
        default_factory=WeakKeyDictionary
    )


def finished(candidates: list[Candidate] | None = None) -> list[Result]:
    """The results that `candidates` have on the present folds; by default, all that there are."""
    known = dict(_results())
    if candidates is None:
        return list(known.values())
    return [replace(known[e.recipe], candidate=e) for e in candidates if e.recipe in known]


def run_on_request(
    name: str, candidates: list[Candidate], noun: str, action: DeltaGenerator
) -> bool:
    """Put Run or Cancel in `action`, and list results as they come. True while it is running."""
    state, known, slot = visitor(), _results(), f"cohort/{name}"
    study = state.study()
    key = (study, tuple(candidates))
    job = state.jobs.find(slot, key)
    if job is not None and not job.finished.is_set():
        action.button("Cancel", key=f"{name}_cancel", on_click=state.jobs.drop, args=(slot,))
        wait_for(job, f"Running the {noun}s", _show_so_far, patience=0)
        if job.finished.is_set():
            st.rerun()
        return True
    if job is not None and job.failure:
        st.error(job.failure)
    state.jobs.drop(slot)
    done, waiting = finished(candidates), [each for each in candidates if each.recipe not in known]

    def work(job: Job[None]) -> None:
        for result in lineup.run(study, waiting, job.progress):
            known[result.candidate.recipe] = result
            done.append(result)
            job.publish((finished_rows(reversed(done)), failure_notes(done)))

    def start() -> None:
        state.jobs.start(slot, key, work)

    more = "more " if done else ""
    action.button(
        f"Run {counted(len(waiting), more + noun)}"
        if waiting
        else f"All {len(candidates)} have run",
        key=f"{name}_run",
        type="primary",
        disabled=not waiting,
        help="All use the same folds, and you can cancel." if waiting else None,
        on_click=start,
    )
    return False


def _results() -> dict[Recipe, Result]:
    state = visitor()
    return state.own(_Finished).by_study.setdefault(state.study(), {})


def _show_so_far(so_far: tuple[list[Row], list[str]]) -> None:
    rows, failures = so_far
    if rows:
        st.dataframe(rows, hide_index=True, height="content", row_height=TABLE_ROW_HEIGHT)
    for note in failures:
        st.warning(escape_markdown(note))

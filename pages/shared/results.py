"""What several pages need before they can draw: a cohort, its evaluation, its Relief weights."""

from collections.abc import Callable

import streamlit as st

from wardlight.core.arrays import Floats
from wardlight.core.intake.cohort import Cohort
from wardlight.core.validation.evaluation import Evaluation
from wardlight.pages.cohort.state import CohortPageState, settled_or_progress
from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown


def cohort_or_prompt() -> Cohort | None:
    """The cohort; or None, having drawn its progress or what it still needs."""
    if not settled_or_progress():
        return None
    cohort, own = visitor().cohort, visitor().own(CohortPageState)
    if own.failure:
        kept = f", so this is still {cohort.name}" if cohort else ""
        st.warning(
            escape_markdown(
                f"{own.failure.source.name} was not read{kept}. The Cohort page says why."
            )
        )
    if cohort is None:
        lack = "a choice is still open" if own.choices.outcome else "has no outcome yet"
        st.info(escape_markdown(f"No cohort is ready. {own.source.name} was read, but {lack}."))
        link_to("cohort", "Finish choosing what to predict, on the Cohort page")
    return cohort


def evaluation_or_progress(
    show_provisional: Callable[[Evaluation], None] | None = None,
) -> Evaluation | None:
    """The current recipe's evaluation; or None, having drawn its progress or its failure."""
    state = visitor()
    study, recipe = state.study(), state.recipe
    if known := study.tried().get(recipe):
        state.jobs.drop("cohort/evaluation")
        st.empty()  # in the place of `wait_for`'s bar
        return known

    def evaluate(job: Job[Evaluation]) -> Evaluation:
        return study.evaluate(recipe, job.progress, job.publish)

    job = state.jobs.start("cohort/evaluation", (study, recipe), evaluate)
    return wait_for(job, "Fitting folds", show_provisional)


def relief_or_progress() -> Floats | None:
    """Relief weights over the whole cohort: for looking at, since each fold selects by its own."""
    state = visitor()
    everyone, key = state.everyone(), (state.relief, state.validation.seed)
    job: Job[Floats] = state.jobs.start("cohort/relief", key, lambda _: everyone.relief(*key))
    return wait_for(job, "Weighing the features by Relief")

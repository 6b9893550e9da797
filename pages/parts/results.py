"""What several pages need before they can draw: a cohort, its evaluation, its Relief weights."""

from collections.abc import Callable

import streamlit as st

from core.arrays import Floats
from core.intake.cohort import Cohort
from core.validation.evaluation import Evaluation
from core.validation.finding import SIGNS
from core.validation.summary import UNCONFIRMED
from pages.parts.frame import link_to
from pages.parts.jobs import Job, wait_for
from pages.parts.state import visitor


def cohort_or_prompt() -> Cohort | None:
    cohort = visitor().cohort
    if cohort is None:
        st.info(
            "No cohort is ready yet. On the Cohort page, upload past patients or pick an example, "
            "then choose what to predict."
        )
        link_to("cohort", "Go to the Cohort page")
    return cohort


def warn_if_unconfirmed(cohort: Cohort) -> None:
    if not cohort.confirmed:
        link_to("cohort", f":orange[**{SIGNS['caution']}**] {UNCONFIRMED} Confirm them")


def evaluation_or_progress(
    show_provisional: Callable[[Evaluation], None] | None = None,
) -> Evaluation | None:
    """The current recipe's evaluation; or None, having drawn its progress or its failure."""
    state = visitor()
    study, recipe = state.study(), state.recipe
    if known := study.tried().get(recipe):
        state.jobs.drop("cohort/evaluation")
        return known

    def evaluate(job: Job[Evaluation]) -> Evaluation:
        return study.evaluate(recipe, job.progress, job.publish)

    job = state.jobs.start("cohort/evaluation", (study, recipe), evaluate)
    return wait_for(job, "Fitting folds", show_provisional)


def relief_or_progress() -> Floats | None:
    """Relief weights over the whole cohort: for looking at, since each fold selects by its own."""
    state = visitor()
    everyone, key = state.everyone(), (state.neighbours, state.validation.seed)
    job: Job[Floats] = state.jobs.start("cohort/relief", key, lambda _: everyone.relief(*key))
    return wait_for(job, "Weighing the features by Relief")

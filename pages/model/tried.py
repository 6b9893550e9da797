"""The settings tried on these folds, and how much of the best one's lead is luck."""

import pandas as pd
import streamlit as st

from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.optimism import Winner, corrected_winner
from wardlight.core.validation.paired import error_metric
from wardlight.pages.shared.jobs import Job, wait_for
from wardlight.pages.shared.state import visitor
from wardlight.pages.shared.text import escape_markdown


def show_tried(evaluation: Evaluation) -> None:
    state = visitor()
    tried = list(state.study().tried().values())
    if len(tried) < 2:
        st.caption("Try another model or setting, and they are listed here side by side.")
        return
    job: Job[Winner] = state.jobs.start(
        "cohort/tried", tuple(tried), lambda _: corrected_winner(tried)
    )
    if winner := wait_for(job, "Allowing for luck"):
        expected = " and ".join(
            f"{METRICS[name].label} {METRICS[name].format(estimate.value)}"
            for name, estimate in winner.corrected.items()
        )
        best = escape_markdown(winner.evaluation.recipe.describe(state.kind))
        st.markdown(
            f"The best of {winner.among} tries is **{best}**. Picking the best flatters it: "
            f"on new patients, expect {expected}."
        )
    error = error_metric(evaluation.held_out.outcome)
    rows = [
        {METRICS[name].label: METRICS[name].format(m.value) for name, m in each.overall.items()}
        | {"Settings": each.recipe.describe(state.kind)}
        for each in sorted(tried, key=lambda each: each.overall[error].value)
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)

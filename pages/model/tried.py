"""The settings tried on these folds, and how much of the best one's lead is luck."""

import pandas as pd
import streamlit as st

from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.optimism import corrected_winner, luck_sentence
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown


def show_tried(evaluation: Evaluation) -> None:
    analysis = current()
    derived = analysis.tries_with_present()
    if (tries := result_or_progress("cohort/tries", derived, "Fitting what was tried")) is None:
        return
    if note := tries.uncorrected():
        st.caption(note)
    if len(tried := tries.evaluations) < 2:
        st.caption("Try another model or setting, and they are listed here side by side.")
        return
    corrected = analysis.cache.derive(corrected_winner, tried, keep=1)
    if winner := result_or_progress("cohort/winner", corrected, "Allowing for luck"):
        best = escape_markdown(winner.evaluation.recipe.describe(analysis.kind))
        st.markdown(f"The best is **{best}**. {luck_sentence(winner.among, winner.corrected)}")
    error = evaluation.held_out.outcome.type.loss_metric
    rows = [
        {METRICS[name].label: METRICS[name].format(m.value) for name, m in each.overall.items()}
        | {"Settings": each.recipe.describe(analysis.kind)}
        for each in sorted(tried, key=lambda each: each.overall[error].value)
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)

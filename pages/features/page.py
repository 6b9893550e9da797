"""Features: which findings matter, by Relief, and how steady is that ranking?"""

import numpy as np
import pandas as pd
import streamlit as st

from wardlight.core.analysis.checks import CHECKS
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures.ranking import relief_bars
from wardlight.core.fitting.training_set import ranked, select
from wardlight.core.glossary import explained
from wardlight.core.relief import sampling_note
from wardlight.core.report.check_sections import section_of
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.cohort_notes import show_question
from wardlight.pages.shared.layout import controls_and_results, open_tab, show_lines
from wardlight.pages.shared.method_controls import show_relief, show_selection
from wardlight.pages.shared.on_request import check_on_request, show_section
from wardlight.pages.shared.results import cohort_or_prompt, relief_or_progress
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown

MOST_BARS = 80
STEADY = "How steady is it?"
LUCK = f"A small weight can be luck alone. “{STEADY}” tests each weight."
CLASSIC = (
    "This is the classic algorithm. It favours yes-or-no findings over skewed results, so use it "
    "only to repeat a paper."
)


def show() -> None:
    cohort = cohort_or_prompt()
    if cohort is None:
        return
    controls, results = controls_and_results()
    with controls:
        show_relief(cohort.sample)
        show_selection(cohort.sample, current().recipe.selection)
        st.caption(
            f"{explained('Relief')} This ranking is of the whole cohort; in validation each "
            "training fold selects by its own."
        )
    with results:
        show_question(cohort.question)
        name, tab = open_tab(["Ranking", STEADY], "features_tab")
        with tab:
            if name == STEADY:
                _show_stability()
            elif (weights := relief_or_progress()) is not None:
                _show_ranking(cohort.sample, weights)


def _show_stability() -> None:
    request = current().check_request("relief-stability")
    st.caption(CHECKS[request.name].question)
    if checked := check_on_request(request, "Check how steady it is", "run_relief_stability"):
        show_section(section_of(checked, None), "relief_stability")


def _show_ranking(sample: Dataset, weights: Floats) -> None:
    names = [feature.name for feature in sample.features]
    order, kept = ranked(weights), select(weights, current().recipe.selection)
    leaders = ", ".join(names[index] for index in order[:3] if weights[index] > 0)
    opening = f"Relief puts first: {leaders}." if leaders else "No feature has a positive weight."
    if current().recipe.relief.algorithm == "classic":
        st.warning(CLASSIC)
    st.markdown(
        f"#### {escape_markdown(opening)} {len(kept):,} of {len(names):,} are kept.", anchors=False
    )
    show_lines([LUCK], "caution")
    notes = [sampling_note(*sample.X.shape)]
    if len(names) > MOST_BARS:
        notes.append(f"The top {MOST_BARS} are drawn, and the download has them all.")
    show_lines(notes)
    chart(relief_bars(names, weights, kept, order[:MOST_BARS]), "ranking")
    table = pd.DataFrame(
        {"feature": names, "weight": weights, "kept": np.isin(range(len(names)), kept)}
    )
    download(
        "Download the weights", lambda: to_csv(table.iloc[order]), "relief.csv", key="relief_csv"
    )

"""An evaluation's metrics, figures and insides."""

import plotly.graph_objects as go
import streamlit as st

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures.diagnostics import training_curve
from wardlight.core.figures.ranking import relief_bars, weight_bars
from wardlight.core.fitting.training_set import Selection, ranked, select
from wardlight.core.glossary import explained
from wardlight.core.phrases import counted
from wardlight.core.report.class_table import CAPTION, class_table
from wardlight.core.report.section import Panel
from wardlight.core.report.views import view_of
from wardlight.core.validation.confusion import flag_shares
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.summary import headline, threshold_note
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.layout import show_lines
from wardlight.pages.shared.metrics import show_metrics
from wardlight.pages.shared.results import relief_or_progress
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown

TOP_FEATURES = 8
SHORT = 225
_TERMS = {
    "confusion": "Confusion matrix",
    "roc": "ROC curve",
    "calibration": "Calibration",
    "decision": "Net benefit",
}


def show_provisional(evaluation: Evaluation) -> None:
    st.caption(f"Provisional: from {counted(int(evaluation.fold.max()) + 1, 'fold')} so far.")
    show_metrics(_metrics(evaluation), key="provisional")


def _metrics(evaluation: Evaluation) -> dict[str, Estimate]:
    threshold, kind = current().threshold, evaluation.held_out.outcome.type
    metrics = evaluation.metrics(threshold)
    if not kind.has_threshold:
        return metrics
    (flags,) = kind.flags(evaluation.for_flags, evaluation.cut(threshold)).values()
    shares = flag_shares(*flags)
    return metrics | {name: shares[name] for name in ("ppv", "npv")}


def show_overview(evaluation: Evaluation) -> None:
    threshold, held_out = current().threshold, evaluation.held_out
    st.markdown(f"#### {escape_markdown(headline(evaluation, threshold))}", anchors=False)
    if threshold.sensitivity is not None:
        show_lines([threshold_note(evaluation, threshold)], "caution")
    show_metrics(_metrics(evaluation))
    panels = view_of(held_out.outcome).overview(held_out, evaluation.cut(threshold), SHORT)
    *columns, last = st.columns(len(panels) + 1)
    for column, (key, panel) in zip(columns, panels.items(), strict=True):
        with column:
            _titled(panel.caption, key, panel.figure)
    with last:
        _show_top_features()


def show_figures(evaluation: Evaluation) -> None:
    # No threshold changes these, and on a large cohort each sorts every risk.
    panels = current().cache.derive(_figures, current().evaluation(), keep=6).get()
    by_class = class_table(evaluation.held_out, evaluation.cut(current().threshold))
    if by_class is not None:
        st.caption(CAPTION)
        st.dataframe(by_class, hide_index=True, height="content", key="by_class")
    left, right = st.columns(2)
    for place, (key, panel) in enumerate(panels.items()):
        with left if 2 * place < len(panels) else right:
            _titled(panel.caption, key, panel.figure)
    if view_of(evaluation.held_out.outcome).weights_tab == "figures":
        with right:
            _show_weights(evaluation)


def _figures(evaluation: Evaluation) -> dict[str, Panel]:
    return view_of(evaluation.held_out.outcome).figures(evaluation)


def show_diagnostics(evaluation: Evaluation) -> None:
    st.caption("The model of the first fold. The other folds are trained the same way.")
    for member, inside in enumerate(evaluation.first_fold.diagnostics):
        if inside.title:
            st.markdown(f"**For {escape_markdown(inside.title)}**")
        with st.container(horizontal=True):
            for name, value in inside.facts.items():
                st.metric(name, f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}")
        if inside.stopped:
            st.markdown(escape_markdown(inside.stopped))
        with st.container(horizontal=True):
            for index, name in enumerate(name for name, curve in inside.curves.items() if curve):
                chart(training_curve(inside, name), f"curve_{member}_{index}")
    is_here = view_of(evaluation.held_out.outcome).weights_tab == "diagnostics"
    if is_here and evaluation.first_fold.weights:
        _show_weights(evaluation)


def _show_weights(evaluation: Evaluation) -> None:
    if weights := evaluation.first_fold.weights:
        _titled("The largest weights in the first fold", "weights", weight_bars(weights))
    else:
        st.caption("This model has no single weight for each feature. A linear model does.")


def _show_top_features() -> None:
    analysis = current()
    st.caption(f"Top features by {analysis.recipe.relief.title}", help=explained("Relief"))
    if relief_or_progress() is not None:
        inputs = (analysis.dataset(), analysis.relief_weights(), analysis.recipe.selection)
        chart(analysis.cache.derive(_top_features, *inputs).get(), "top_features")


def _top_features(sample: Dataset, weights: Floats, selection: Selection) -> go.Figure:
    names, shown = [feature.name for feature in sample.features], ranked(weights)[:TOP_FEATURES]
    return relief_bars(names, weights, select(weights, selection), shown, SHORT)


def _titled(title: str, key: str, figure: go.Figure) -> None:
    st.caption(title, help=explained(_TERMS[key]) if key in _TERMS else None)
    chart(figure, key)

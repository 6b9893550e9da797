"""An evaluation's metrics, figures and insides."""

import plotly.graph_objects as go
import streamlit as st

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset
from wardlight.core.figures import performance, regression
from wardlight.core.figures.diagnostics import training_curve
from wardlight.core.figures.ranking import relief_bars, weight_bars
from wardlight.core.fitting.training_set import Selection, ranked, select
from wardlight.core.validation import cuts
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.formats import RATIO
from wardlight.core.validation.summary import headline, threshold_note
from wardlight.pages.shared.charts import chart
from wardlight.pages.shared.layout import metric_row
from wardlight.pages.shared.results import relief_or_progress
from wardlight.pages.shared.state import current
from wardlight.pages.shared.text import escape_markdown

TOP_FEATURES = 8
SHORT = 225


def show_provisional(evaluation: Evaluation) -> None:
    st.caption(f"Provisional: from the first {evaluation.fold.max() + 1} of the folds.")
    metric_row(evaluation.metrics(current().threshold), key="provisional")


def show_overview(evaluation: Evaluation) -> None:
    threshold, held_out = current().threshold, evaluation.held_out
    st.markdown(f"#### {escape_markdown(headline(evaluation, threshold))}", anchors=False)
    if threshold.sensitivity is not None:
        st.caption(threshold_note(evaluation, threshold))
    metric_row(evaluation.metrics(threshold))
    left, middle, right = st.columns(3)
    if held_out.outcome.is_binary:
        cut = evaluation.cut(threshold)
        matrix = performance.confusion_matrix(
            evaluation.confusion(threshold), held_out.outcome, SHORT
        )
        with left:
            _titled(f"Confusion matrix at {cuts.printed(cut)}", "confusion", matrix)
        with middle:
            _titled("Risk by outcome", "risks", performance.risk_distribution(held_out, cut, SHORT))
    else:
        with left:
            _titled("Held-out rows", "test_fit", regression.predicted_against_true(held_out, SHORT))
        with middle:
            _titled("Held-out errors", "errors", regression.error_histogram(held_out, SHORT))
    with right:
        _show_top_features()


def show_figures(evaluation: Evaluation) -> None:
    held_out = evaluation.held_out
    left, right = st.columns(2)
    if not held_out.outcome.is_binary:
        training = regression.predicted_against_true(evaluation.first_fold.training)
        with left:
            _titled(
                "Training rows of the first fold, which flatter the model", "train_fit", training
            )
        with right:
            _show_weights(evaluation)
        return

    # No threshold changes these, and on a large cohort each sorts every risk.
    roc, precision, calibration, decision = (
        current().cache.derive(_curves, current().evaluation(), keep=6).get()
    )
    with left:
        _titled("ROC: events found against false alarms", "roc", roc)
        _titled("Precision and recall", "precision", precision)
    with right:
        slope = RATIO.format(evaluation.calibration.slope.value)
        title = f"Calibration: slope {slope} (1 is right)"
        _titled(title, "calibration", calibration)
        _titled("Decision curve: useful where it lies above both grey lines", "decision", decision)


def _curves(evaluation: Evaluation) -> tuple[go.Figure, ...]:
    held_out = evaluation.held_out
    return (
        performance.roc_curves({"Model": held_out}),
        performance.precision_recall_curve(held_out),
        performance.calibration_plot(held_out),
        performance.decision_curves({"Model": held_out}),
    )


def show_diagnostics(evaluation: Evaluation) -> None:
    st.caption("The model of the first fold. The other folds are trained the same way.")
    for member, inside in enumerate(evaluation.first_fold.diagnostics):
        with st.container(horizontal=True):
            for name, value in inside.facts.items():
                st.metric(name, f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}")
        if inside.stopped:
            st.markdown(escape_markdown(inside.stopped))
        with st.container(horizontal=True):
            for index, name in enumerate(name for name, curve in inside.curves.items() if curve):
                chart(training_curve(inside, name), f"curve_{member}_{index}")
    if evaluation.held_out.outcome.is_binary and evaluation.first_fold.weights:
        _show_weights(evaluation)


def _show_weights(evaluation: Evaluation) -> None:
    if weights := evaluation.first_fold.weights:
        _titled("The largest weights in the first fold", "weights", weight_bars(weights))
    else:
        st.caption("This model has no single weight for each feature. A linear model does.")


def _show_top_features() -> None:
    analysis = current()
    st.caption(f"Top features by {analysis.recipe.relief.title}")
    if relief_or_progress() is not None:
        inputs = (analysis.dataset(), analysis.relief_weights(), analysis.recipe.selection)
        chart(analysis.cache.derive(_top_features, *inputs).get(), "top_features")


def _top_features(sample: Dataset, weights: Floats, selection: Selection) -> go.Figure:
    names, shown = [feature.name for feature in sample.features], ranked(weights)[:TOP_FEATURES]
    return relief_bars(names, weights, select(weights, selection), shown, SHORT)


def _titled(title: str, key: str, figure: go.Figure) -> None:
    st.caption(title)
    chart(figure, key)

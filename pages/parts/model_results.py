"""An evaluation's metrics, figures and insides."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from core.figures import performance, regression
from core.figures.inside import training_curve
from core.figures.ranking import relief_bars, weight_bars
from core.training_set import ranked, select
from core.validation import cuts
from core.validation.evaluation import Evaluation
from core.validation.formats import RATIO
from core.validation.summary import headline, threshold_note
from pages.parts.charts import chart, kept_figure
from pages.parts.layout import metric_row
from pages.parts.results import relief_or_progress
from pages.parts.state import visitor
from pages.parts.text import plain

TOP_FEATURES = 8
SHORT = 225


def show_provisional(evaluation: Evaluation) -> None:
    st.caption(f"Provisional: from the first {evaluation.fold.max() + 1} of the folds.")
    metric_row(evaluation.metrics(visitor().threshold), key="provisional")


def show_overview(evaluation: Evaluation) -> None:
    threshold, held_out = visitor().threshold, evaluation.held_out
    st.markdown(f"#### {plain(headline(evaluation, threshold))}", anchors=False)
    if held_out.outcome.is_binary and threshold.sensitivity is not None:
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
    model = {"Model": held_out}

    # No threshold changes these, and on a large cohort each sorts every risk.
    def curve(title: str, key: str, draw: Callable[[], go.Figure]) -> None:
        _titled(title, key, kept_figure((key, held_out), draw))

    with left:
        curve("ROC: events found and false alarms", "roc", lambda: performance.roc_curves(model))
        curve(
            "Precision and recall",
            "precision",
            lambda: performance.precision_recall_curve(held_out),
        )
    with right:
        slope = RATIO.format(evaluation.calibration.slope.value)
        title = f"Calibration: slope {slope} (1 is right)"
        curve(title, "calibration", lambda: performance.calibration_plot(held_out))
        title = "Decision curve: useful where it lies above both grey lines"
        curve(title, "decision", lambda: performance.decision_curves(model))


def show_inside(evaluation: Evaluation) -> None:
    st.caption("The model of the first fold. The other folds are trained the same way.")
    for member, inside in enumerate(evaluation.first_fold.insides):
        with st.container(horizontal=True):
            for name, value in inside.facts.items():
                st.metric(name, f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}")
        if inside.stopped:
            st.markdown(plain(inside.stopped))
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
    st.caption(f"Top features by {visitor().relief.title}")
    weights = relief_or_progress()
    if weights is not None:
        state = visitor()
        names = [feature.name for feature in state.everyone().features]
        kept, shown = select(weights, state.selection), ranked(weights)[:TOP_FEATURES]
        key = ("top_features", weights.tobytes(), state.selection, *(names[i] for i in shown))
        bars = kept_figure(key, lambda: relief_bars(names, weights, kept, shown, SHORT))
        chart(bars, "top_features")


def _titled(title: str, key: str, figure: go.Figure) -> None:
    st.caption(title)
    chart(figure, key)

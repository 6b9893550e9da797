"""Controls for what surrounds a model: threshold, feature selection, scaling and validation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from wardlight.core.dataset import Dataset
from wardlight.core.fitting.training_set import Selection
from wardlight.core.glossary import explained
from wardlight.core.models.entry import SCALINGS
from wardlight.core.relief import ALGORITHMS
from wardlight.core.validation import cuts
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import MOST_REPEATS
from wardlight.pages.shared.binding import bind, bind_value
from wardlight.pages.shared.state import change, choose, current
from wardlight.pages.shared.text import escape_markdown
from wardlight.pages.shared.trade_off import show_trade_off

RISK_STOPS = (0.001, 0.002, 0.005, *(percent / 100 for percent in range(1, 100)))
NEIGHBOUR_STOPS = (0, 1, 2, 3, 5, 10, 15, 20, 30, 50, 100)  # 0 stands for auto
SELECTIONS = {"all": "All", "relief": "Positive weights", "top": "Top N"}
SCHEMES = {"folds": "Cross-validation", "holdout": "Hold-out"}


def threshold_control(sample: Dataset) -> Callable[[], None] | None:
    """What draws the control that this outcome's threshold needs, if it has one."""
    if sample.outcome.type.has_threshold:
        return partial(_show_threshold, sample)
    return show_trade_off if sample.outcome.type.has_trade_off else None


def _show_threshold(sample: Dataset) -> None:
    threshold = current().threshold
    wanted, rate = threshold.sensitivity, cuts.cut_near(sample.mean_outcome)

    def store(**fields: float | None) -> None:
        change(lambda now: now.with_threshold(Threshold(**fields)))

    if wanted is None:
        risk = rate if threshold.risk is None else threshold.risk
        st.select_slider(
            "Flag at a risk of",
            sorted({*RISK_STOPS, rate, risk}),
            format_func=lambda at: (
                f"{cuts.printed(at)} (event rate)" if at == rate else f"{100 * at:g}%"
            ),
            help=f"{explained('Threshold', 'Event rate')}\n\n"
            f"The risk is of “{escape_markdown(sample.outcome.type.subject)}”. "
            "It starts at the event rate, since 50% misses most patients when events are rare.",
            **bind_value("threshold", risk, lambda at: store(risk=None if at == rate else at)),
        )
    else:
        st.slider(
            "Wanted sensitivity",
            min(50, round(100 * wanted)),
            100,
            format="%d%%",
            help="The threshold becomes the highest that finds this share of held-out events.",
            **bind_value(
                "sensitivity", round(100 * wanted), lambda at: store(sensitivity=at / 100)
            ),
        )
    st.toggle(
        "Set by sensitivity",
        help="Say what share of the events to find, and let the threshold follow.",
        **bind_value(
            "by_sensitivity", wanted is not None, lambda on: store(sensitivity=0.9 if on else None)
        ),
    )


def show_relief(sample: Dataset) -> None:
    relief = current().recipe.relief
    usual = replace(relief, neighbours=None).neighbours_for(sample.y, sample.outcome.kind)

    def store(**fields: Any) -> None:
        change(lambda now: now.with_relief(replace(now.recipe.relief, **fields)))

    st.radio(
        "Relief",
        list(ALGORITHMS),
        format_func=ALGORITHMS.__getitem__,
        help=f"{explained('Relief')}\n\nOn ranks is fair to every kind of column. The classic "
        "algorithm favours yes-or-no findings over skewed results: use it to repeat a paper.",
        **bind("relief", relief.algorithm, lambda algorithm: store(algorithm=algorithm)),
    )
    st.select_slider(
        "Neighbours",
        sorted({*NEIGHBOUR_STOPS, relief.neighbours or 0}),
        format_func=lambda count: str(count or "auto"),
        help="How many similar patients each one is compared with. More is steadier. "
        f"For this cohort, auto is {usual}.",
        **bind_value(
            "neighbours", relief.neighbours or 0, lambda count: store(neighbours=count or None)
        ),
    )


def show_selection(sample: Dataset, selection: Selection) -> None:
    count = len(sample.features)

    def store(rule: Any) -> None:
        change(lambda now: now.with_selection(min(10, count) if rule == "top" else rule))

    st.radio(
        "Features to keep",
        list(SELECTIONS),
        format_func=SELECTIONS.__getitem__,
        help="Each training fold runs Relief afresh. The severity paper keeps positive weights.",
        **bind("selection", "top" if isinstance(selection, int) else selection, store),
    )
    if isinstance(selection, int):
        st.number_input(
            "How many",
            1,
            max(count, selection),
            help="The number of features to keep from the top of the ranking.",
            **bind_value("top", selection, store),
        )


def show_validation_and_features(
    sample: Dataset, selection: Selection, with_scaling: bool = False
) -> None:
    """Side by side, since a popover gives no sign of what lies below its edge."""
    validation, inputs = st.container(width=460).columns(2, gap="medium")
    with validation:
        _show_validation(sample)
    with inputs:
        show_selection(sample, selection)
        if with_scaling:
            _show_scaling()


def _show_scaling() -> None:
    st.radio(
        "Scaling",
        list(SCALINGS),
        format_func=SCALINGS.__getitem__,
        horizontal=True,
        help="Robust sets outliers aside, and gives each input mean 0 and spread 1. By rank also "
        "evens out skewed results. Standard and 0 to 1 are the papers', and one slip upsets them.",
        **bind(
            "scaling", current().recipe.scaling, lambda to: change(lambda now: now.with_scaling(to))
        ),
    )


def _show_validation(sample: Dataset) -> None:
    validation = current().choices.validation

    def store(**fields: Any) -> None:
        choose(validation=replace(current().choices.validation, **fields))

    def bound(name: str) -> dict[str, Any]:
        return bind_value(name, getattr(validation, name), lambda value: store(**{name: value}))

    st.radio(
        "Validation",
        list(SCHEMES),
        format_func=SCHEMES.__getitem__,
        horizontal=True,
        help=f"{explained('Cross-validation', 'Fold')}\n\nA hold-out tests one group only. "
        "Either way, a patient's rows stay on one side.",
        **bind("scheme", validation.scheme, lambda scheme: store(scheme=scheme)),
    )
    if validation.scheme == "holdout":
        st.select_slider(
            "Share held out",
            sorted({0.1, 0.2, 0.25, 0.3, 0.375, 0.5, validation.test_share}),
            format_func=lambda share: f"{100 * share:g}%",
            help="The severity paper holds out 37.5%.",
            **bound("test_share"),
        )
    else:
        most = max(sample.patient_count, validation.folds)
        st.number_input("Folds", 2, most, help="Up to one for each patient.", **bound("folds"))
        if validation.folds < sample.patient_count:
            steadier = "Reshuffle and run again, which steadies the figures."
            st.number_input("Repeats", 1, MOST_REPEATS, help=steadier, **bound("repeats"))
    st.number_input("Seed", 0, 2**31 - 1, help=explained("Seed"), **bound("seed"))

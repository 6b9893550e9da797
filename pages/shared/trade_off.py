"""The control that trades under-triage against over-triage."""

import streamlit as st

from wardlight.core.outcomes.ordered import MEDIAN
from wardlight.core.validation.evaluation import Threshold
from wardlight.pages.shared.binding import bind_value
from wardlight.pages.shared.state import change, current

STOPS = (0.01, 0.02, *(percent / 100 for percent in range(5, 100, 5)))


def show_trade_off() -> None:
    cut = current().threshold.risk or MEDIAN

    def store(at: float) -> None:
        change(lambda now: now.with_threshold(Threshold(risk=None if at == MEDIAN else at)))

    st.select_slider(
        "Give a worse level from a chance of",
        sorted({*STOPS, cut}),
        format_func=lambda at: f"{100 * at:g}%",
        help="A patient is given the worst level that they have this chance of reaching. At 50% "
        "the two errors weigh the same. At 25%, under-triage weighs three times as much.",
        **bind_value("threshold", cut, store),
    )
    st.caption("Lower means less under-triage, and more over-triage.")

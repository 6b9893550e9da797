"""What only a time to event has: a horizon to move."""

import streamlit as st

from wardlight.core.dataset import Dataset
from wardlight.core.intake.horizons import longest_horizon, round_horizons
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind_value


def show_horizon(sample: Dataset) -> None:
    horizon, follow_up = sample.outcome.horizon, sample.follow_up
    if horizon is None or follow_up is None:
        return
    longest = longest_horizon(follow_up)
    stops = sorted({*round_horizons(follow_up, horizon.unit), horizon.time, longest})
    st.select_slider(
        "Horizon",
        stops * 2 if len(stops) == 1 else stops,
        format_func=lambda time: horizon.span(time) if horizon.unit else f"{time:,g}",
        help="Risks are of the event by this time. Too few patients were followed for longer than "
        "the last stop. Any other horizon can be typed on the Cohort page.",
        disabled=len(stops) == 1,
        **bind_value("horizon", horizon.time, lambda time: choose_cohort(horizon=time)),
    )

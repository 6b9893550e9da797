"""What only a time to event has: a horizon to move, and hazard ratios."""

import streamlit as st

from wardlight.core.dataset import Dataset
from wardlight.core.intake.horizons import longest_horizon, round_horizons
from wardlight.core.report.hazards_section import hazards_section
from wardlight.core.validation.evaluation import Evaluation
from wardlight.pages.cohort.changes import choose_cohort
from wardlight.pages.shared.binding import bind_stop
from wardlight.pages.shared.on_request import show_section
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current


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
        **bind_stop("horizon", horizon.time, lambda time: choose_cohort(horizon=time)),
    )


def show_hazards(_: Evaluation) -> None:
    if (hazards := current().hazards()) is None:
        st.caption(
            "This model has no hazard ratios, and does not rest on proportional hazards. "
            "Choose Cox regression to see them."
        )
    elif found := result_or_progress("cohort/hazards", hazards, "Fitting the whole cohort"):
        show_section(hazards_section(found), "hazards")

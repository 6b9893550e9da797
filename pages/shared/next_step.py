"""The line on which each page ends."""

import streamlit as st

from wardlight.pages.shared.frame import link_to
from wardlight.pages.shared.state import visitor

_ONWARD = {
    "cohort": ("model", "See how well the outcome is predicted"),
    "features": ("model", "See how well these findings predict the outcome"),
    "model": ("compare", "See whether another model, or current practice, does better"),
    "compare": ("triage", "Rank today's patients"),
    "report": ("triage", "Put it to work on today's patients"),
    "learn": ("cohort", "Try it on your own patients"),
}


def show_next_step(name: str, said: str, lesson: dict[str, str] | None) -> None:
    state = visitor()
    if state.is_changing_cohort:
        return
    analysis = state.analysis
    with st.container(key="onward"):
        if lesson:
            link_to("learn", f"**Next:** {said}", lesson)
        elif said:
            st.markdown(f"**Next:** {said}")
        elif name == "triage" and analysis.files.triage:
            st.markdown("**Next:** answer anything that is asked above, and go to the list.")
        elif name == "triage":
            st.markdown("**Next:** upload today's patients, at the top of this page.")
        elif name == "learn" or analysis.is_answered:
            link_to(_ONWARD[name][0], f"**Next:** {_ONWARD[name][1]}")
        elif name == "cohort":
            st.markdown("**Next:** answer the steps above, and confirm the last.")
        # Any other page already ends on a link to the open question.

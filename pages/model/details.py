"""The tab of what a reviewer asks for."""

import streamlit as st

from wardlight.core.validation.evaluation import Evaluation
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.on_request import show_section
from wardlight.pages.shared.results import result_or_progress
from wardlight.pages.shared.state import current


def show_details(_: Evaluation) -> None:
    found = result_or_progress("cohort/details", current().details(), "Fitting the whole cohort")
    if found:
        sections = {section.title: section for section in found}
        title = in_view(list(sections), "detail")
        st.radio(
            "Show",
            list(sections),
            horizontal=True,
            label_visibility="collapsed",
            **bind_view("detail", title),
        )
        show_section(sections[title], "detail_section")

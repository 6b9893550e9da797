"""What a model is, for the Model page and a saved model's card."""

from collections.abc import Callable

import streamlit as st

from wardlight.core.equation.description import Description
from wardlight.core.report.model_sections import model_sections
from wardlight.core.report.printed_card import printed_card
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.pages.server.downloads import download
from wardlight.pages.shared.layout import bind_view, in_view
from wardlight.pages.shared.on_request import show_section
from wardlight.pages.shared.state import current


def show_description(description: Description, key: str, saved: Callable[[], SavedModel]) -> None:
    found = current().cache.derive(model_sections, description).get()
    sections = {section.title: section for section in found}
    title = in_view(list(sections), key)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(sections) > 1 and not description.card:
            st.radio(
                "Show",
                list(sections),
                horizontal=True,
                label_visibility="collapsed",
                width="stretch",
                **bind_view(key, title),
            )
        if description.card:
            download(
                "Card to print", lambda: printed_card(saved()), "card.html", key=f"{key}_print"
            )
        if description.has_table:
            download(
                "Save as CSV",
                lambda: to_csv(description.table()),
                "equation.csv",
                key=f"{key}_csv",
                help="Every number of the model, at full precision.",
            )
    # A card is read together with its table of totals.
    shown = found if description.card else (sections[title],)
    for column, section in zip(st.columns(len(shown)), shown, strict=True):
        with column:
            show_section(section, key)

"""What surrounds every page: its place in the menu, the cohort and model in use, and errors."""

from importlib import import_module

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from core.errors import WardlightError
from pages.parts.failures import explain, log_without_data
from pages.parts.state import visitor
from pages.parts.text import plain

PAGES = ("cohort", "features", "model", "compare", "triage", "report", "learn")


def page(name: str) -> StreamlitPage:
    """The page drawn by `pages.<name>.show`, which is imported only once it is opened."""
    return st.Page(
        lambda: import_module(f"pages.{name}").show(),
        title=name.capitalize(),
        url_path=name,
        default=name == "model",
    )


def link_to(name: str, label: str) -> None:
    st.page_link(page(name), label=f"{label} →")


def show_in_frame(current: StreamlitPage) -> None:
    in_use = st.container(key="in_use")
    try:
        current.run()
    except WardlightError as error:
        st.error(explain(error))
    except Exception as error:
        # Caught here because Streamlit would log the message, which may quote a cell.
        show_calm_error(error)
    in_use.caption(plain(visitor().describe()))


def show_calm_error(error: Exception) -> bool:
    log_without_data(error)
    st.error(explain(error))
    return True

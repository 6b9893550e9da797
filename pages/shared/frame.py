"""What surrounds every page: its place in the menu, the cohort and model in use, and errors."""

from importlib import import_module

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from wardlight.core.figures.saving import SAVE_BUTTONS
from wardlight.core.figures.theme import figure, line
from wardlight.pages.server.downloads import WAIT_FOR_TYPING
from wardlight.pages.server.failures import show_errors
from wardlight.pages.server.housekeeping import first_page_imports
from wardlight.pages.shared.style import STYLE
from wardlight.pages.shared.text import escape_markdown

PAGES = ("cohort", "features", "model", "compare", "triage", "report", "learn")
# Streamlit starts at the top only of another page, and one lesson leads to the next on the same.
_TO_TOP = """
window.toTop ??= (event) => {
    if (event.target.closest(".st-key-onward a")) event.target.closest(".stMain").scrollTo(0, 0);
};
document.addEventListener("click", window.toTop, true);
"""
_SCRIPTS = f"{WAIT_FOR_TYPING}<script>{SAVE_BUTTONS}</script><script>{_TO_TOP}</script>"


def page(name: str) -> StreamlitPage:
    """The page drawn by `pages.<name>.page.show`, which is imported only once it is opened."""
    return st.Page(
        lambda: import_module(f"wardlight.pages.{name}.page").show(),
        title=name.capitalize(),
        url_path=name,
        default=name == "model",
    )


def link_to(name: str, label: str, query: dict[str, str] | None = None) -> None:
    st.page_link(page(name), label=f"{label} →", query_params=query)


def say_in_use(text: str) -> None:
    """For a page that works on something other than the visitor's cohort and model."""
    st.session_state["said_in_use"] = text


def say_next(text: str, lesson: dict[str, str] | None = None) -> None:
    """For a page whose next step depends on what it shows. `lesson` makes it a link to one."""
    st.session_state["said_next"] = (text, lesson)


def show_in_frame(current: StreamlitPage) -> None:
    if _must_log_in():
        st.info("Log in to use this Wardlight.")
        st.button("Log in", key="log_in", type="primary", on_click=st.login)
        return
    # Imported late, so that the server answers the browser while the numerics are still loading.
    starting = st.empty()
    if not first_page_imports().done():
        _show_starting(starting.container())
    first_page_imports().result()
    starting.empty()
    from wardlight.pages.shared.next_step import show_next_step
    from wardlight.pages.shared.save_and_open import show_opening_notes, show_save_and_open
    from wardlight.pages.shared.state import visitor

    st.html(STYLE)
    st.container(key="scripts").html(_SCRIPTS, unsafe_allow_javascript=True)
    in_use = st.container(key="in_use")
    show_save_and_open()
    show_opening_notes()
    say_in_use("")
    say_next("")
    with st.container(), show_errors():
        current.run()
    show_next_step(current.title.lower(), *st.session_state["said_next"])
    in_use.caption(escape_markdown(st.session_state["said_in_use"] or visitor().describe()))


def _show_starting(place: DeltaGenerator) -> None:
    """The blank chart and metric make the browser fetch their code in the meantime."""
    with place:
        st.progress(0, "Starting Wardlight")
        with st.container(key="loading_ahead"):
            st.html("<style>.st-key-loading_ahead { visibility: hidden; }</style>")
            st.plotly_chart(figure([line([], [], "")], height=10))
            st.metric("Loading", "")


def _must_log_in() -> bool:
    """Streamlit sets this flag only where a login is configured."""
    return st.user.get("is_logged_in") is False

"""Navigation and response headers. Start with `streamlit run dashboard.py`."""

import streamlit as st
from starlette.middleware import Middleware

from wardlight.pages.parts.failures import show_calm_error
from wardlight.pages.parts.frame import PAGES, page, show_in_frame
from wardlight.pages.parts.headers import PrivacyHeaders
from wardlight.pages.parts.housekeeping import lifespan


def main() -> None:
    st.set_page_config(page_title="Wardlight", layout="wide")
    show_in_frame(st.navigation([page(name) for name in PAGES], position="top"))


app = st.App(
    main,
    lifespan=lifespan,
    middleware=[Middleware(PrivacyHeaders)],
    on_script_error=show_calm_error,
)

"""Navigation and response headers. Start with `streamlit run dashboard.py`."""

import streamlit as st
from starlette.middleware import Middleware

from wardlight.pages.server.failures import show_error
from wardlight.pages.server.headers import PrivacyHeaders
from wardlight.pages.server.housekeeping import lifespan
from wardlight.pages.server.reload import NamedTabs
from wardlight.pages.shared.frame import PAGES, page, show_in_frame


def main() -> None:
    st.set_page_config(page_title="Wardlight", layout="wide")
    show_in_frame(st.navigation([page(name) for name in PAGES], position="top"))


app = st.App(
    main,
    lifespan=lifespan,
    middleware=[Middleware(PrivacyHeaders), Middleware(NamedTabs)],
    on_script_error=show_error,
)

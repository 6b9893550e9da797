"""What a newcomer reads first, for as long as an example is in use."""

import streamlit as st

from wardlight.pages.shared.frame import page


def show_welcome() -> None:
    with st.container(key="welcome", horizontal=True, vertical_alignment="center"):
        st.title("Wardlight", anchor=False, width="content")
        st.markdown(
            "Learns from past patients, then ranks today's by who needs attention first.",
            width="stretch",
        )
        if st.button("Use your own patients", key="use_your_own", type="primary"):
            st.switch_page(page("cohort"))

"""Learn: how do these methods work, and how do they mislead?"""

import streamlit as st


def show() -> None:
    st.write("How do these methods work, and how do they mislead?")

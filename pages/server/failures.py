"""What the reader and the log are told when something fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from wardlight.core.errors import WardlightError, log_without_data
from wardlight.pages.shared.text import escape_markdown

UNEXPECTED = (
    "Something went wrong that Wardlight did not expect. Your cohort and settings are kept: "
    "undo the last change, or carry on from another page."
)


def explain(error: Exception) -> str:
    return escape_markdown(str(error)) if isinstance(error, WardlightError) else UNEXPECTED


def show_error(error: Exception) -> bool:
    log_without_data(error)
    st.error(explain(error))
    return True


@contextmanager
def show_errors() -> Iterator[None]:
    """Show a failure in its place, and go on drawing the rest of the page."""
    try:
        yield
    except Exception as error:
        show_error(error)


def keep_messages_out_of_streamlits_log() -> None:
    """It logs an error in a callback or a fragment whole, before handing it on to be shown."""
    logging.getLogger("streamlit.error_util").addFilter(lambda record: not record.exc_info)

"""What the reader and the log are told when something fails."""

import logging
import traceback

from core.errors import WardlightError
from pages.parts.text import plain

UNEXPECTED = (
    "Something went wrong that Wardlight did not expect. Your cohort and settings are kept: "
    "undo the last change, or carry on from another page."
)


def explain(error: Exception) -> str:
    return plain(str(error)) if isinstance(error, WardlightError) else UNEXPECTED


def log_without_data(error: Exception) -> None:
    """Log where it happened, but not the message, which may quote a patient's value."""
    if not isinstance(error, WardlightError):
        where = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("wardlight").error("Unexpected %s\n%s", type(error).__name__, where)


def keep_messages_out_of_streamlits_log() -> None:
    """It logs an error in a callback or a fragment whole, before handing it on to be shown."""
    logging.getLogger("streamlit.error_util").addFilter(lambda record: not record.exc_info)

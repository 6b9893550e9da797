"""The one error that users see, and what the log is told of any other."""

import logging
import traceback


class WardlightError(ValueError):
    """Bad input or an impossible request. The message names the cause and, if any, the remedy."""


def log_without_data(error: Exception) -> None:
    """Log where it happened, but not the message, which may quote a patient's value."""
    if not isinstance(error, WardlightError):
        where = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("wardlight").error("Unexpected %s\n%s", type(error).__name__, where)

"""The one error that users see, and what the log is told of any other."""

import logging
import traceback
from collections.abc import Callable, Mapping

# The settings that would put something right, each with its value, or None where the user must
# choose one. Every front end has its own way to spell them.
Remedy = Mapping[str, object]
Spelling = Callable[[Remedy], str]


def with_remedy(text: str, remedy: Remedy | None, spell: Spelling) -> str:
    """The text ends by saying what to do, so the way to do it follows in brackets."""
    how = spell(remedy) if remedy else ""
    return f"{text.removesuffix('.')} ({how})." if how else text


class WardlightError(ValueError):
    """Bad input or an impossible request. The message names the cause and, if any, the remedy."""

    def __init__(self, message: str, code: str = "", remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.message, self.code, self.remedy = message, code, remedy

    def worded(self, spell: Spelling) -> str:
        return with_remedy(self.message, self.remedy, spell)


def log_without_data(error: Exception) -> None:
    """Log where it happened, but not the message, which may quote a patient's value."""
    if not isinstance(error, WardlightError):
        where = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("wardlight").error("Unexpected %s\n%s", type(error).__name__, where)

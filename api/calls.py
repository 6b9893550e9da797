"""What surrounds every call from Python."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from wardlight.api.options import as_keywords
from wardlight.core.errors import WardlightError
from wardlight.core.process import numerical_settings

# One that follows a command's name, as in "train --save", has no keyword.
_FLAG = re.compile(r"(?<![^\s(])(?<!train )(?<!triage )--([a-z][a-z0-9-]+)")


@contextmanager
def python_call() -> Iterator[None]:
    """The commands' numerical settings, for this call only, and keywords beside any flags."""
    try:
        with numerical_settings:
            yield
    except WardlightError as error:
        error.args = (error.worded(as_keywords),)
        if names := dict.fromkeys(_FLAG.findall(str(error))):
            keywords = ", ".join(f"{name.replace('-', '_')}=" for name in names)
            error.__notes__ = [f"In Python, write: {keywords}"]
        raise

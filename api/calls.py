"""What surrounds every call from Python."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from wardlight.core.errors import WardlightError
from wardlight.core.process import numerical_settings


@contextmanager
def python_call() -> Iterator[None]:
    """The commands' numerical settings, for this call only, and keywords beside any flags."""
    try:
        with numerical_settings:
            yield
    except WardlightError as error:
        if flags := dict.fromkeys(re.findall(r"(?<!\S)\(?--([a-z][a-z0-9-]+)", str(error))):
            keywords = ", ".join(f"{name.replace('-', '_')}=" for name in flags)
            error.__notes__ = [f"In Python, each option is a keyword: {keywords}"]
        raise

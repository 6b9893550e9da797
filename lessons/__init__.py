"""The lessons. Each module here declares one as `LESSON`; what they share is in `parts`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from wardlight.lessons.parts.lesson import Lesson


@cache
def all_lessons() -> dict[str, Lesson]:
    """By the name of their module, which is also their name in a link, in teaching order."""
    names = [module.name for module in iter_modules(__path__) if not module.ispkg]
    found = {name: import_module(f"{__name__}.{name}").LESSON for name in names}
    return dict(sorted(found.items(), key=lambda pair: pair[1].number))

"""The lessons. Each module here declares one as `LESSON`; what they share is in `parts`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from wardlight.lessons.parts.lesson import TRACKS, Lesson, Track


@cache
def all_lessons() -> dict[str, Lesson]:
    """By the name of their module, which is also their name in a link, in teaching order."""
    names = [module.name for module in iter_modules(__path__) if not module.ispkg]
    found = {name: import_module(f"{__name__}.{name}").LESSON for name in names}
    names.sort(key=lambda name: (list(TRACKS).index(found[name].track), found[name].number))
    return {name: found[name] for name in names}


def lessons_of(track: Track) -> dict[str, Lesson]:
    return {name: lesson for name, lesson in all_lessons().items() if lesson.track == track}

"""An option that is given twice is never settled by dropping its first value."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from wardlight.core.errors import WardlightError


def refuse_repeats(parser: ArgumentParser) -> None:
    """Make every single-valued option that is added from here on refuse a second value."""
    for name in (None, "store"):
        parser.register("action", name, _StoreOnce)


def one_each(option: str, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The KEY=VALUE pairs of a repeatable option. An empty key stands for the option itself."""
    chosen: dict[str, str] = {}
    for key, value in pairs:
        if chosen.setdefault(key, value) != value:
            raise _conflict(f"{option} {key}".rstrip(), chosen[key], value)
    return chosen


class _StoreOnce(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None
    ) -> None:
        # The namespace already holds the default, so it cannot tell what the user gave.
        given = vars(namespace).setdefault("given", {})
        if given.setdefault(self.dest, value) != value and flag:
            raise _conflict(flag, given[self.dest], value)
        setattr(namespace, self.dest, value)


def _conflict(what: str, first: object, second: object) -> WardlightError:
    return WardlightError(f"{what} takes one value, but was given '{first}' and '{second}'.")

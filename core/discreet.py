"""Notebooks, logs and tracebacks keep what `repr` gives, so it must hold no patient's value."""

from dataclasses import fields
from typing import Any


class Discreet:
    """The base of a dataclass that holds patients' values. Its `repr` shows only their sizes."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        # `dataclass` writes over a `__repr__` that is merely inherited.
        cls.__repr__ = _sizes  # type: ignore[method-assign]


def _sizes(value: Any) -> str:
    shapes = {each.name: getattr(getattr(value, each.name), "shape", ()) for each in fields(value)}
    sizes = (f" {name}[{'×'.join(map(str, shape))}]" for name, shape in shapes.items() if shape)
    return f"<{type(value).__name__}{''.join(sizes)}>"

"""What a lesson declares, and what it answers with. The Learn page can draw any of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go

from wardlight.core.validation.metrics import METRICS

Values = dict[str, Any]
Track = Literal["clinical", "methods"]
# The page opens on the first.
TRACKS: dict[Track, str] = {"clinical": "Clinical, 45 min", "methods": "Methods"}

# A picture this tall ends just above the foot of a 1280 × 720 screen.
HEIGHT = 385


@dataclass(frozen=True)
class Control:
    key: str  # in the link, and the argument of the lesson's `answer`
    label: str
    help: str
    options: Mapping[Any, str]  # value → wording
    default: Any
    kind: Literal["choice", "slider", "switch"] = "choice"
    # It is shown only while each of these controls has one of the values.
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)


def slider(
    key: str,
    label: str,
    help: str,
    stops: Iterable[float],
    default: float,
    spec: str = "g",
    **when: tuple[Any, ...],
) -> Control:
    wording = {stop: format(stop, spec) for stop in stops}
    return Control(key, label, help, wording, default, "slider", when)


def switch(key: str, label: str, help: str, **when: tuple[Any, ...]) -> Control:
    return Control(key, label, help, {False: "Off", True: "On"}, False, "switch", when)


@dataclass(frozen=True)
class Readout:
    value: float
    text: str
    help: str

    @classmethod
    def of(cls, value: float, spec: str, help: str) -> "Readout":
        return cls(value, format(value, spec), help)

    @classmethod
    def metric(cls, name: str, value: float) -> "Readout":
        return cls(value, METRICS[name].format(value), METRICS[name].help)


@dataclass(frozen=True, eq=False)
class View:
    """Figures side by side, each under its caption, below an optional table."""

    figures: Mapping[str, go.Figure]
    title: str = ""  # of its tab, where an answer has several views
    table: pd.DataFrame | None = None
    note: str = ""
    widths: tuple[float, ...] = ()  # of one row's columns; by default, an equal one for each figure


@dataclass(frozen=True, eq=False)
class Answer:
    sentence: str
    readouts: Mapping[str, Readout]
    views: tuple[View, ...]
    ran_on: str


@dataclass(frozen=True)
class Lesson:
    """`answer` takes each control's value by its key. A third control goes behind a fold.

    A rerun of a paper names a `stand_in`. Its control `cohort` then reaches `answer` as a loaded
    Cohort, along with `progress`.
    """

    number: int  # within its track
    title: str
    question: str
    text: str
    controls: tuple[Control, ...]
    try_this: str
    equation: str  # LaTeX
    symbols: str
    answer: Callable[..., Answer]
    stand_in: str = ""  # the example to run on while the chosen cohort is not at hand
    track: Track = "methods"

    def values_from(self, link: Mapping[str, str]) -> Values:
        """The settings in a link. Whatever is not one of a control's options is its default."""
        return {
            control.key: next(
                (value for value in control.options if _spelled(value) == link.get(control.key)),
                control.default,
            )
            for control in self.controls
        }

    def link_for(self, values: Values) -> dict[str, str]:
        return {control.key: _spelled(values[control.key]) for control in self.shown(values)}

    def shown(self, values: Values) -> list[Control]:
        return [
            control
            for control in self.controls
            if all(values[key] in wanted for key, wanted in control.when.items())
        ]


def _spelled(value: object) -> str:
    return str(value).lower()

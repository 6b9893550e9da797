"""A nomogram: a scale for each finding under a scale of points, then the total and its answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.equation.nomogram import MOST_POINTS, Axis, Nomogram
from wardlight.core.equation.terms import round_step
from wardlight.core.figures.theme import EVENT, MAIN, MUTED, figure, label, named_rows, shortened
from wardlight.core.triage.wording import amount, number

_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.4, 0.6, 0.02, 0.001)
_LETTER = 1.25  # the points that one character of a tick covers, at the report's width
_LEAST_TURN = 1.0  # a curve that turns back by fewer points than this stays on one scale

Ticks = list[tuple[float, str]]  # where, and what it says; those that matter most come first


@dataclass(frozen=True)
class _Scale:
    name: str
    ends: tuple[float, float]
    ticks: Ticks
    colour: str = MAIN


def nomogram_figure(nomogram: Nomogram, answer_names: Sequence[str]) -> go.Figure:
    tens = [(float(at), str(at)) for at in range(0, MOST_POINTS + 1, 10)]
    scales = [_Scale("Points", (0, MOST_POINTS), tens, MUTED)]
    longest = {
        each: nomogram.points(each, np.append(each.values, np.nan)) for each in nomogram.axes
    }
    for axis in sorted(longest, key=lambda each: -longest[each].max()):
        scales += _of_finding(nomogram, axis)
    scales += _of_total(nomogram, sum(each.max() for each in longest.values()), answer_names)
    traces: list[dict[str, Any]] = []
    for row, scale in enumerate(scales):
        ticks, sides = _spaced(scale.ticks, both_sides=scale.colour == MAIN)
        at = {"x": [place for place, _ in ticks], "y": [row] * len(ticks), "textposition": sides}
        marker = {"symbol": "line-ns", "size": 7, "line": {"width": 1.5, "color": scale.colour}}
        texts = {"text": [label(text) for _, text in ticks], "textfont": {"size": 11}}
        traces += [
            {"x": scale.ends, "y": [row, row], "mode": "lines", "line": {"color": scale.colour}},
            at | texts | {"mode": "markers+text", "marker": marker, "cliponaxis": False},
        ]
    return figure(
        traces,
        x={"range": [-5, MOST_POINTS + 5], "dtick": 10, "showticklabels": False, "zeroline": False},
        y=named_rows([scale.name for scale in scales], 40) | {"showgrid": False},
        height=30 + 42 * len(scales),
        showlegend=False,
        hovermode=False,
    )


def _of_finding(nomogram: Nomogram, axis: Axis) -> Iterator[_Scale]:
    feature, points = axis.effect.feature, nomogram.points(axis, axis.values)

    def scale(name: str, values: Floats, with_missing: bool) -> _Scale:
        values = np.append(values, [np.nan] * with_missing)
        texts = [amount(feature, v).removesuffix(f" {feature.unit}") for v in values]
        at = nomogram.points(axis, values).tolist()
        ticks = [(place, shortened(text, 16)) for place, text in zip(at, texts, strict=True)]
        return _Scale(name, (min(at), max(at)), ticks[-1:] + ticks[:-1] if with_missing else ticks)

    if feature.is_categorical:
        yield scale(feature.label, axis.values, axis.effect.marks_missing)
        return
    turns = _turns(points)
    for start, end in pairwise(axis.values[turns].tolist()):
        part = f", {number(start)} to {number(end)}" * (len(turns) > 2)
        with_missing = axis.effect.marks_missing and bool(start == axis.values[0])
        name = shortened(feature.label, 40 - len(part)) + part
        yield scale(name, np.r_[start, end, _round_values(start, end)], with_missing)


def _turns(points: Floats) -> list[int]:
    """The places of its two ends, and of each peak or trough between them."""
    turns, furthest = [0], 0
    for place in range(1, len(points)):
        run, step = points[furthest] - points[turns[-1]], points[place] - points[furthest]
        if run * step >= 0 or abs(run) < _LEAST_TURN:
            furthest = place
        elif abs(step) >= _LEAST_TURN:
            turns.append(furthest)
            furthest = place
    return [*turns, len(points) - 1]


def _round_values(low: float, high: float) -> Floats:
    """The roundest first. The finest serve the short end of a skewed finding."""
    found = [np.empty(0)]
    for parts in (2, 10, 50, 250) if low < high else ():
        step = round_step(0, (high - low) / parts)
        found.append(np.arange(np.ceil(low / step), np.floor(high / step) + 1)[:25] * step)
    return np.concatenate(found)


def _of_total(nomogram: Nomogram, most: float, names: Sequence[str]) -> Iterator[_Scale]:
    totals = np.linspace(0, most, 2001)
    answers, is_amount = nomogram.answers(totals), nomogram.equation.link == "none"
    if not is_amount:
        # Totals beyond every printed risk would only crowd the rest together.
        matter = (answers.max(axis=1) > min(_RISKS) / 2) & (answers.min(axis=1) < 0.995)
        if matter.sum() > 1:
            totals, answers = totals[matter], answers[matter]
    places = np.linspace(0, MOST_POINTS, len(totals))

    def scale(name: str, along: Floats, values: Floats, as_risk: bool = False) -> _Scale:
        values = values[(values >= along[0]) & (values <= along[-1])]
        texts = [f"{100 * value:g}%" if as_risk else number(value) for value in values]
        ticks = list(zip(np.interp(values, along, places).tolist(), texts, strict=True))
        return _Scale(name, (0, MOST_POINTS), ticks, EVENT)

    def evenly(along: Floats) -> Floats:
        step = round_step(0, np.ptp(along) / 5)
        return np.arange(np.ceil(along[0] / step), along[-1] / step) * step

    yield scale("Total points", totals, evenly(totals))
    for name, along in zip(names, answers.T, strict=True):
        yield scale(name, along, evenly(along) if is_amount else np.array(_RISKS), not is_amount)


def _spaced(ticks: Ticks, both_sides: bool) -> tuple[Ticks, list[str]]:
    """Those whose text has room, and its side. Only the first few may go beneath the scale."""
    taken: dict[str, Ticks] = {"top center": [], "bottom center": []}
    for order, (place, text) in enumerate(dict.fromkeys(ticks)):
        is_word = not text[-1:].isdigit()
        for side in list(taken)[: 2 if both_sides and (order < 3 or is_word) else 1]:
            others = taken[side] + [tick for tick in taken["bottom center"] if tick[1] == text]
            if all(abs(place - at) > _LETTER * (len(text + its) / 2 + 1) for at, its in others):
                taken[side].append((place, text))
                break
    return list(chain(*taken.values())), [side for side, own in taken.items() for _ in own]

"""A figure that plays, pauses and steps in the browser, with no call to the server."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from wardlight.core.figures.theme import MUTED, figure
from wardlight.lessons.parts.drawing import Trace
from wardlight.lessons.parts.lesson import HEIGHT

MILLISECONDS_A_FRAME = 180
_FOR_EVER = 10**9


def animated_figure(
    still: Sequence[Trace],
    moving: Sequence[Trace],
    frames: Sequence[Sequence[Trace]],
    step_name: str,
    **layout: Any,
) -> go.Figure:
    """Each frame lists its changes to the `moving` traces. The film opens on its last."""
    names = [str(index) for index in range(len(frames))]
    # Plotly has no "next frame". So Step resumes, shows one frame for no time and holds the next
    # for ever, on a list that repeats each frame. Plotly cannot resume from a list's first entry.
    doubled = ["blank", *(name for name in names for _ in range(2))][:-1]
    buttons = [
        {"label": "▶ Play", **_animate(names, MILLISECONDS_A_FRAME)},
        {"label": "Pause", **_animate([None], 0)},
        {"label": "Step", **_animate(doubled, 0, _FOR_EVER)},
    ]
    below = {"y": 0, "yanchor": "top", "xanchor": "left"}
    # Plotly lights a button in near white under the pointer, so its text stays dark in any theme.
    menu = {"type": "buttons", "direction": "right", "x": 0, "pad": {"t": 72}, "showactive": False}
    menu |= {"bgcolor": "#DDE6EE", "font": {"color": "#14202B", "size": 14}, "buttons": buttons}
    scrubber = {
        "x": 0.32,
        "len": 0.68,
        "pad": {"t": 48},
        "active": len(frames) - 1,
        "bgcolor": MUTED,
        "currentvalue": {"prefix": f"{step_name} ", "xanchor": "right"},
        "ticklen": 0,
        "minorticklen": 0,
        "transition": {"duration": 0},
        "steps": [{"label": name, **_animate([name], 0)} for name in names],
    }
    drawn = figure(
        [*still, *(trace | last for trace, last in zip(moving, frames[-1], strict=True))],
        height=HEIGHT + 20,
        updatemenus=[below | menu],
        sliders=[below | scrubber],
        **layout,
    )
    changed = list(range(len(still), len(still) + len(moving)))
    drawn.frames = [
        {"name": "blank"},
        *(
            {"name": name, "data": frame, "traces": changed}
            for name, frame in zip(names, frames, strict=True)
        ),
    ]
    return drawn


def _animate(names: Sequence[str | None], *milliseconds: int) -> dict[str, Any]:
    options = {
        "mode": "immediate",
        "fromcurrent": True,
        "frame": [{"duration": duration, "redraw": False} for duration in milliseconds],
        "transition": {"duration": 0},
    }
    return {"method": "animate", "args": [list(names), options]}

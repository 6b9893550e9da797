"""Which horizons a cohort's follow-up can bear."""

from math import floor, log10
from typing import Any

import numpy as np

from wardlight.core.errors import WardlightError
from wardlight.core.follow_up import EVENT, FollowUp, Horizon
from wardlight.core.intake.choices import ChoiceNeededError
from wardlight.core.intake.table import Answer
from wardlight.core.phrases import counted, spelled

FEWEST_EVENTS = 5
_DAYS = (7, 14, 21, 28, 30, 45, 60, 90, 120, 150, 180, 270, 365, 545, 730, 1095, 1461, 1826, 3652)
_ROUND = {
    "hours": (6, 12, 24, 36, 48, 72, 96, 168, 336, 672),
    "weeks": (4, 6, 8, 12, 26, 52, 104, 260),
    "months": (6, 9, 12, 18, 24, 36, 48, 60, 84, 120, 180, 240),
    "years": (0.25, 0.5, 4, 7, 10, 15, 20),
}


def longest_horizon(follow_up: FollowUp) -> float:
    """Rounded down, so that it can be printed and typed back."""
    longest = follow_up.longest_sound
    scale = 10 ** max(1 - floor(log10(longest or 1)), 0)
    return float(floor(longest * scale + 1e-9) / scale)


def round_horizons(follow_up: FollowUp, unit: str) -> list[float]:
    """Those that people name, from the first with enough events to the longest that is sound."""
    events, longest = np.sort(follow_up.time[follow_up.ending == EVENT]), longest_horizon(follow_up)
    shortest = events[FEWEST_EVENTS - 1] if len(events) >= FEWEST_EVENTS else np.inf
    usual = (1, 2, 3, 5, *_ROUND.get(unit, _DAYS))
    stops = [float(each) for each in sorted(usual) if shortest <= each <= longest]
    return stops or ([longest] if 0 < longest >= shortest else [])


def horizon_answer(time: float, horizon: Horizon, **more: Any) -> Answer[dict[str, Any]]:
    remedy = {name: list(value) for name, value in more.items()} | {"horizon": spelled(time)}
    changes = more | {"horizon": time, "kind": "time-to-event"}
    return Answer(f"the risk by {horizon.span(time)}", remedy, changes)


def horizon_needed(follow_up: FollowUp, horizon: Horizon) -> WardlightError:
    if not (stops := round_horizons(follow_up, horizon.unit)):
        return _too_few()
    return ChoiceNeededError(
        "By when should the event be predicted? The longest horizon that this follow-up bears is "
        f"{horizon.span(longest_horizon(follow_up))}.",
        "horizon",
        (horizon_answer(stops[-1], horizon),),
    )


def refuse_unsound(follow_up: FollowUp, horizon: Horizon) -> None:
    events = int(follow_up.had_event.sum())
    if horizon.time <= follow_up.longest_sound and events >= FEWEST_EVENTS:
        return
    if not (stops := round_horizons(follow_up, horizon.unit)):
        raise _too_few()
    if horizon.time > follow_up.longest_sound:
        better = longest_horizon(follow_up)
        why = (
            f"{few_reach(follow_up, horizon)} The longest sound horizon is {horizon.span(better)}."
        )
    else:
        better = stops[0]
        why = (
            f"By {horizon.span()} there are only {counted(events, 'event')}: too few to learn from."
        )
    raise ChoiceNeededError(why, "horizon", (horizon_answer(better, horizon),))


def few_reach(follow_up: FollowUp, horizon: Horizon) -> str:
    reached = int((follow_up.time >= horizon.time).sum())
    return (
        f"Too few patients were followed to {horizon.span()} to estimate a risk by then: "
        f"{reached:,} of {len(follow_up.time):,}."
    )


def _too_few() -> WardlightError:
    return WardlightError(
        f"Fewer than {FEWEST_EVENTS} events happen while enough patients are still followed, so "
        "no horizon is sound."
    )

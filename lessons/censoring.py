"""Three ways to count deaths in hospital, against a truth that only a simulation knows."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from wardlight.core.figures import theme
from wardlight.core.figures.theme import GOOD, MAIN, MUTED, SERIES, figure, line
from wardlight.core.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from wardlight.lessons.parts.drawing import axis, dots
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider

PATIENTS, DRAWN, DAYS = 10_000, 20, 28
DAYS_TO_DEATH = 50  # on average, if nobody ever went home


def _stays(home: float, recent: float) -> tuple[FollowUp, FollowUp]:
    """How every stay ends, and what is known of that on the day when the records are taken."""
    random = np.random.default_rng(1)
    death, discharge = random.exponential(size=(2, PATIENTS)) * [[DAYS_TO_DEATH], [home]]
    time, ending = np.minimum(death, discharge), np.where(death < discharge, EVENT, COMPETING)
    watched = np.where(random.random(PATIENTS) < recent, DAYS * random.random(PATIENTS), np.inf)
    known = FollowUp(np.minimum(time, watched), np.where(time > watched, CENSORED, ending), DAYS)
    return FollowUp(time, ending, DAYS), known


def answer(home: float, recent: float) -> Answer:
    whole, known = _stays(home, recent)
    days = np.linspace(0, DAYS, 2 * DAYS + 1)
    censored = replace(known, ending=np.where(known.ending == COMPETING, CENSORED, known.ending))
    counted = replace(known, ending=np.where(known.ending == CENSORED, COMPETING, known.ending))
    ways = {
        "The truth": (whole, MUTED, "solid", "Every stay, followed to its end."),
        "Discharge competes": (
            known,
            MAIN,
            "dash",
            "Unfinished stays are censored, and a discharge rules out death in hospital.",
        ),
        "Discharge censored": (
            censored,
            theme.EVENT,
            "solid",
            "As if those who went home could still die on the ward: 1 − Kaplan-Meier.",
        ),
        "Deaths so far": (counted, SERIES[3], "dot", "As if every unfinished stay ended well."),
    }
    traces, readouts = [], {}
    for name, (stays, colour, dash, meaning) in ways.items():
        risks = stays.incidence(days)
        traces.append(line(days, risks, name, colour, dash))
        traces[-1]["line"]["width"] = 3
        readouts[name] = Readout.of(risks[-1], ".1%", meaning)
    truth, right, high, low = readouts.values()
    curves = figure(
        traces,
        x=axis("Days since admission", dtick=7),
        y=axis("Died in hospital", tickformat=".0%", range=[0, 0.55]),
        height=HEIGHT,
    )
    so_far = f"Counting only deaths so far gives {low.text}. " if known.lost.any() else ""
    figures = {f"{DRAWN} of the stays": _timelines(known), "Three estimates, and the truth": curves}
    return Answer(
        f"In truth, {truth.text} die in hospital by day {DAYS}. Taking discharge as censoring "
        f"gives {high.text}. {so_far}Taking discharge as a competing event gives {right.text}.",
        readouts,
        (View(figures, widths=(1, 1.4)),),
        f"{PATIENTS:,} simulated stays, {known.lost.sum():,} of them censored before day {DAYS}.",
    )


def _timelines(known: FollowUp) -> go.Figure:
    some = known.take(np.argsort(known.time[:DRAWN]))
    ends, rows = np.minimum(some.time, DAYS), np.arange(DRAWN)
    stays = {"type": "bar", "orientation": "h", "x": ends, "y": rows, "width": 0.12}
    marks = (
        (some.had_event, "Died", theme.EVENT, "diamond"),
        ((some.ending == COMPETING) & (some.time <= DAYS), "Went home", GOOD, "circle"),
        (some.lost, "Censored", MAIN, "triangle-right"),
    )
    return figure(
        [
            stays | {"marker": {"color": MUTED}, "showlegend": False},
            *(
                dots(ends[at], rows[at], name, ink, 11, symbol=shape)
                for at, name, ink, shape in marks
            ),
        ],
        x=axis("Days since admission", dtick=7, range=[-0.7, DAYS + 0.7]),
        y={"visible": False},
        height=HEIGHT,
        hovermode=False,
    )


LESSON = Lesson(
    7,
    "Censoring and discharge",
    "How do you count a stay that has not ended?",
    "A patient still in bed when the records are taken is censored: they may yet die there. One "
    "who went home cannot. Discharge is a competing event, and to call it censoring invents "
    "deaths.",
    (
        slider(
            "home",
            "Days to recover",
            "On average. The shorter it is, the more patients go home.",
            (7, 10, 14, 21, 28),
            14,
        ),
        slider(
            "recent",
            "Admitted in the last 28 days",
            "These patients' stays may not have ended when the records are taken.",
            (0.0, 0.2, 0.4, 0.6, 0.8),
            0.6,
            ".0%",
        ),
    ),
    "Shorten recovery to 7 days. Fewer die on the ward: which estimate fails to notice? Then set "
    "recent admissions to 0%.",
    r"\text{risk}(t)=\sum_{s\le t}S(s^-)\,\frac{d_s}{n_s}",
    "At each time s, d of the n patients still followed die. S is the chance of still being in "
    "hospital just before. This is Aalen and Johansen's estimate. Kaplan-Meier's S ignores "
    "discharge.",
    answer,
    track="clinical",
)

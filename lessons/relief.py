"""Relief, one patient's vote at a time, on a pair of findings that correlation cannot see."""

from functools import cache

import numpy as np
import plotly.graph_objects as go

from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.figures.theme import EVENT, GOOD, MAIN, MUTED, SERIES, figure, line
from wardlight.core.relief import Algorithm, Relief, RowVote, row_vote
from wardlight.lessons.parts.cohorts import made_up
from wardlight.lessons.parts.drawing import axis, bars, dots, patients
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Lesson, Readout, View, slider

PATIENTS = 120
UNDER_TABS = HEIGHT - 45


@cache
def _patients() -> Dataset:
    """Harm follows a high dose with low clearance, or the reverse. Age matters a little."""
    random = np.random.default_rng(1)
    # Every quarter of the plane is equally full, so that neither finding tells anything alone.
    high_dose, high_clearance = np.divmod(random.permutation(PATIENTS) % 4, 2)
    harmed = (high_dose != high_clearance).astype(np.float64)
    findings = {
        "Dose": 50 * (high_dose + random.random(PATIENTS)),
        "Clearance": 30 + 50 * (high_clearance + random.random(PATIENTS)),
        "Age": random.normal(60, 12, PATIENTS) + 8 * harmed,
        "Height": random.normal(170, 9, PATIENTS),
        "Pulse": random.normal(78, 11, PATIENTS),
    }
    return made_up(findings, harmed, Outcome("Course", "binary", "Did badly", "Did well"))


@cache
def _votes(neighbours: int) -> list[RowVote]:
    sample = _patients()
    return [
        row_vote(sample.X, sample.y, sample.categorical, row, neighbours) for row in range(PATIENTS)
    ]


def answer(patient: int, neighbours: int) -> Answer:
    sample, votes = _patients(), _votes(neighbours)
    names = [feature.name for feature in sample.features]
    each = np.array([vote.contribution for vote in votes])
    own, so_far, weights = each[patient - 1], each[:patient].mean(axis=0), each.mean(axis=0)
    correlations = np.abs(np.corrcoef(sample.X.T, sample.y)[-1, :-1])
    leaders = [names[index] for index in np.argsort(-weights)[:2] if weights[index] > 0]
    pick = names[correlations.argmax()]
    downwards = axis("", autorange="reversed")
    voting = figure(
        [
            bars(names, own, "This patient", SERIES[4]),
            bars(names, so_far, f"First {patient}", MUTED),
            bars(names, weights, "All", MAIN),
        ],
        x=axis("Weight", range=[min(-0.25, own.min()), max(0.5, own.max())]),
        y=downwards,
        height=UNDER_TABS,
    )
    alone = figure(
        [bars(names, correlations, "", MUTED)],
        x=axis("Correlation, ±", range=[0, 0.5]),
        y=downwards,
        height=UNDER_TABS,
    )
    figures = {
        f"Patient {patient}, and the nearest": _neighbourhood(sample, patient - 1, votes),
        "Relief's votes": voting,
        "Each finding alone": alone,
    }
    return Answer(
        f"Patient {patient} votes most for {names[own.argmax()]}. Over all {PATIENTS}, Relief puts "
        f"{' and '.join(leaders)} first, {'and' if pick in leaders else 'while'} correlation picks "
        f"{pick}.",
        {
            name: Readout.of(weight, "+.3f", "Its Relief weight over all the patients.")
            for name, weight in zip(names, weights, strict=True)
        },
        (View(figures, "The votes", widths=(1.7, 1.2, 0.9)), _against_default(neighbours)),
        f"{PATIENTS} simulated patients. Nearness counts all five findings, not just these two.",
    )


@cache
def _against_default(neighbours: int) -> View:
    """Both algorithms, before and after the highest dose is typed in micrograms."""
    sample = _patients()
    names, mistyped = [feature.name for feature in sample.features], sample.X.copy()
    mistyped[mistyped[:, 0].argmax(), 0] *= 1000
    titles: dict[Algorithm, str] = {
        "classic": "Classic, as published",
        "ranks": "On ranks, the default",
    }
    figures, dose = {}, []
    for algorithm, title in titles.items():
        weigh = Relief(algorithm, neighbours).weigh
        before, after = (
            weigh(X, sample.y, sample.categorical, "binary", 0, sample.patients)
            for X in (sample.X, mistyped)
        )
        dose.append(f"from {before[0]:z.3f} to {after[0]:z.3f}")
        figures[title] = figure(
            [
                bars(names, before, "As recorded", MAIN),
                bars(names, after, "One dose mistyped", EVENT),
            ],
            x=axis("Weight"),
            y=axis("", autorange="reversed"),
            height=UNDER_TABS - 50,
        )
    note = (
        "The highest dose is typed in micrograms. Classic Relief measures gaps as a share of the "
        f"range, so all other doses now look alike: Dose goes {dose[0]}. The default uses only the "
        f"patients' order, which is the same: Dose goes {dose[1]}."
    )
    return View(figures, "Why the default differs", note=note)


def _neighbourhood(sample: Dataset, row: int, votes: list[RowVote]) -> go.Figure:
    here, vote = sample.X[row, :2], votes[row]
    spokes = [
        line(*np.array([end for other in rows for end in (here, sample.X[other, :2])]).T, *style)
        for rows, *style in ((vote.hits, "Hits", GOOD), (vote.misses, "Misses", SERIES[3]))
    ]
    ring = dots(here[:1], here[1:], "", SERIES[4], 22, symbol="circle-open", line={"width": 3})
    return figure(
        [*spokes, *patients(sample), ring | {"showlegend": False}],
        x="Dose (mg)",
        y="Clearance (mL/min)",
        height=UNDER_TABS,
    )


LESSON = Lesson(
    4,
    "How Relief thinks",
    "How can two findings matter when neither does alone?",
    "Relief visits each patient, and finds the most alike with the same outcome (hits) and with "
    "the other (misses). A finding gains weight if it differs at the misses, and loses if it "
    "differs at the hits. Here, patients do well when the dose suits their kidneys. These votes "
    "are the published algorithm's; the second tab shows why the default differs.",
    (
        slider("patient", "Patient", "Whose vote to look at.", range(1, PATIENTS + 1), 1),
        slider(
            "neighbours",
            "Neighbours",
            "How many hits, and how many misses, each patient consults.",
            (1, 3, 5, 10, 20, 40, 59),
            5,
        ),
    ),
    "Move through the patients and watch the grey bars settle. Then consult 59 neighbours, which "
    "is nearly everyone: what happens to the pair?",
    r"W_f=\frac1n\sum_i\Big(\overline{\delta_f(i,\text{miss})}"
    r"-\overline{\delta_f(i,\text{hit})}\Big)",
    "δ is the gap between two patients in finding f, as a share of its range. The bars are means "
    "over the neighbours, and n is the number of patients.",
    answer,
)

"""The severity paper's protocol, rerun over several splits and set beside its printed tables."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from wardlight.core.arrays import Floats
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.figures.performance import confusion_matrix
from wardlight.core.figures.ranking import relief_bars
from wardlight.core.figures.theme import EVENT, MAIN, figure, upright
from wardlight.core.fitting.training_set import ranked, select
from wardlight.core.intake.cohort import Cohort
from wardlight.core.models.catalogue import presets_for
from wardlight.core.recipe import Recipe
from wardlight.core.relief import CLASSIC_RELIEF
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.core.work import Progress, on_all_cores
from wardlight.lessons.parts import cohorts
from wardlight.lessons.parts.drawing import axis, dots
from wardlight.lessons.parts.lesson import HEIGHT, Answer, Control, Lesson, Readout, View, slider
from wardlight.lessons.parts.printed import MEASURES, TABLES

PATIENTS, TESTED, SPLITS = 80, 30, 10


@dataclass(frozen=True)
class _Row:
    """A row of one of the paper's tables, and the rerun's confusion matrix on each split."""

    name: str
    recipe: Recipe
    printed: tuple[float, ...]
    confusions: list[Confusion] = field(default_factory=list)

    def over_splits(self, measure: str) -> Floats:
        values: Floats = np.array(
            [confusion.metrics()[measure].value for confusion in self.confusions]
        )
        return values.compress(~np.isnan(values))


def _rows() -> Iterator[_Row]:
    for model, (_, key, printed) in TABLES.items():
        presets = {preset.settings[key]: preset for preset in presets_for(model, "binary")}
        for value, (name, figures) in printed.items():
            preset = presets[value]
            variants = {name: preset.settings}
            if "degree" in preset.settings:
                # The paper's text says quadratic, but MATLAB's polynomial is cubic.
                variants = {f"{name} {q}": {**preset.settings, "degree": q} for q in (2, 3)}
            for title, settings in variants.items():
                printed_as = replace(preset, settings=settings)
                recipe = Recipe.as_published(model, "binary", printed_as, selection="relief")
                yield _Row(title, recipe, figures)


def answer(cohort: Cohort, draw: int, progress: Progress) -> Answer:
    if cohort.sample.outcome.kind != "binary":
        raise WardlightError("The paper's outcome has two sides. Say which values are severe.")
    sample = cohort.sample.take(cohorts.draw(cohort.sample, PATIENTS, draw))
    studies = [
        Study(sample, Validation("holdout", test_share=TESTED / PATIENTS, seed=seed))
        for seed in range(SPLITS)
    ]
    rows = list(_rows())

    def test(task: tuple[_Row, Study]) -> Confusion:
        row, study = task
        evaluation = study.evaluate(row.recipe)
        return Confusion.of(evaluation.held_out, evaluation.score > 0)

    tasks = [(row, study) for row in rows for study in studies]
    for done, confusion in enumerate(on_all_cores(test, tasks)):
        tasks[done][0].confusions.append(confusion)
        progress(done + 1, len(tasks))

    accuracies = {row.name: row.over_splits("accuracy") for row in rows}
    winner = max(accuracies, key=lambda name: accuracies[name].mean())
    best = accuracies[winner]
    rivals = sum(others.mean() >= best.min() - 1e-9 for others in accuracies.values()) - 1
    level = sum(np.isclose(others.mean(), best.mean()) for others in accuracies.values())
    leads = "leads" if level == 1 else "shares the lead"
    guess = max(sample.y.mean(), 1 - sample.y.mean())
    overview = {
        "Accuracy on each split. The dashed line always guesses the commoner outcome.": (
            _overview(rows, guess)
        )
    }
    tables = [
        _table(title, [row for row in rows if row.recipe.model == model], sample.outcome)
        for model, (title, _, _) in TABLES.items()
    ]
    tested = len(np.unique(sample.patients[studies[0].splits.each[0].test]))
    count, outcome = sample.patient_count, sample.outcome
    drawn = f"{count} drawn from the" if count < cohort.sample.patient_count else "All"
    return Answer(
        f"{winner} {leads} with a mean accuracy of {best.mean():.1%}, but runs from "
        f"{best.min():.0%} to {best.max():.0%} by split. {rivals} of the other {len(rows) - 1} "
        "models average at least as well as its worst split.",
        {
            "Best here": Readout.metric("accuracy", best.mean()),
            "Its worst split": Readout.metric("accuracy", best.min()),
            "Its best split": Readout.metric("accuracy", best.max()),
            "Best in the paper": Readout.metric("accuracy", max(row.printed[0] for row in rows)),
            "Always guessing": Readout.metric("accuracy", guess),
        },
        (View(overview, "All models"), *tables, _relief(studies[0])),
        f"{drawn} {cohort.sample.patient_count:,} patients of {cohort.name}, of whom "
        f"{sample.event_count} had the event ({outcome.event_label}), split {SPLITS} times into "
        f"{count - tested} and {tested}. The printed figures are for the paper's own patients.",
    )


def _overview(rows: list[_Row], guess: float) -> go.Figure:
    names = [row.name for row in rows]
    each = np.array([row.over_splits("accuracy") for row in rows])
    return figure(
        [
            dots(each.ravel(), np.repeat(names, SPLITS), "One split", MAIN, 8, opacity=0.3),
            dots(each.mean(axis=1), names, "Mean", MAIN, 13, symbol="line-ns-open", line_width=3),
            dots([row.printed[0] for row in rows], names, "Printed", EVENT, 9, symbol="diamond"),
        ],
        x=axis("", tickformat=".0%"),
        y=axis("", range=[len(rows) - 0.5, -0.5], dtick=1, tickfont={"size": 12}),
        height=HEIGHT - 25,
        shapes=[upright(guess)],
    )


def _table(title: str, rows: list[_Row], outcome: Outcome) -> View:
    def cell(values: Floats, printed: float) -> str:
        here = f"{values.mean():.2f} ± {values.std():.2f}" if len(values) else "undefined"
        return f"{here} [{printed:.4f}]"

    table = pd.DataFrame(
        [[row.name, *map(cell, map(row.over_splits, MEASURES), row.printed)] for row in rows],
        columns=["Model", *(METRICS[measure].label for measure in MEASURES)],
    )
    matrices = {
        row.name: confusion_matrix(
            Confusion(*np.mean([astuple(one) for one in row.confusions], axis=0)), outcome, 180
        )
        for row in rows
    }
    note = "Mean ± SD over the splits where it is defined, then [as printed]. Matrices are means."
    return View(matrices, f"Table {title}", table, note, widths=(1, 1, 1))


def _relief(study: Study) -> View:
    weights = study.training_set(0).relief(CLASSIC_RELIEF)
    names = [feature.name for feature in study.sample.features]
    kept, order = select(weights, "relief"), ranked(weights)
    ends = {"The highest weights": order[:12], "The lowest": order[-12:]}
    return View(
        {end: relief_bars(names, weights, kept, shown, HEIGHT - 70) for end, shown in ends.items()},
        "Relief",
        note=f"On the first split's training patients, Relief keeps {len(kept)} of "
        f"{len(names)} findings. The paper kept 32 of 52.",
    )


LESSON = Lesson(
    7,
    "The severity paper, rerun",
    "Can 80 patients tell which model is best?",
    "The paper learns from 50 patients and tests on 30. It keeps the findings with a positive "
    "Relief weight, and lets each model decide by its own rule. Its patients are not bundled, so "
    "compare the patterns, or upload its S1 Data.",
    (
        Control(
            "cohort",
            "Patients",
            "The paper's own are the S1 Data of Cao et al., doi:10.1371/journal.pone.0234764.",
            {
                "tongji": "Tongji Hospital (death)",
                "simulated": "Simulated COVID-19",
                cohorts.UPLOAD: "The paper's S1 Data (upload)",
            },
            "tongji",
        ),
        slider("draw", "Draw", "Which 80 patients, where there are more.", range(1, 11), 1),
    ),
    "Note the three leaders, then draw another 80 patients. Do they still lead?",
    r"\text{G-mean}=\sqrt{Se\cdot Sp}\qquad F=\frac{2\,P\cdot Se}{P+Se}",
    "Se is sensitivity, Sp specificity and P precision. Each is worked out on one split and then "
    "averaged, which is how a printed F-score can lie below both P and Se.",
    answer,
    stand_in="simulated",
)

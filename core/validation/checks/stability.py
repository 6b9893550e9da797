"""Would a patient get the same risk had other patients been recruited? (Riley and Collins)"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset, Outcome
from wardlight.core.discreet import Discreet
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.fitted import finite
from wardlight.core.fitting.folds import PatientStrata
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.recipe import Recipe
from wardlight.core.validation.checks.bounds import draw_patients
from wardlight.core.validation.checks.refit import each_that_can
from wardlight.core.validation.evaluation import Cut
from wardlight.core.work import Progress, no_progress

REFITS = 200
MOST_ROWS = 5_000
MOST_BANDS = 20
ROWS_PER_BAND = 10


@dataclass(frozen=True, eq=False)
class Stability(Discreet):
    outcome: Outcome
    rows: Ints  # of the cohort's sample
    original: Floats  # each row's prediction by the fit to all of these rows
    refits: Floats  # refits × rows
    method: str

    @property
    def mean_difference(self) -> Floats:
        """Each row's mean absolute difference from its original prediction."""
        difference: Floats = np.abs(self.refits - self.original).mean(axis=0)
        return difference

    def crossing(self, cut: float) -> Floats:
        """Each row's share of refits on the other side of the threshold."""
        share: Floats = ((self.refits >= cut) != (self.original >= cut)).mean(axis=0)
        return share

    def least_steady(self, cut: Cut, count: int) -> pd.DataFrame:
        """The rows that moved most, indexed by their place in the cohort's sample."""
        kind = self.outcome.type
        columns = {kind.scale.noun.title(): self.original, "Mean difference": self.mean_difference}
        if kind.has_threshold:
            columns["Refits across the threshold"] = self.crossing(cut)
        return pd.DataFrame(columns, index=self.rows).nlargest(count, "Mean difference")

    def bands(self) -> Floats:
        """Per band of rows: the mean original, and the refits' 2.5th, 50th and 97.5th centiles."""
        count = int(np.clip(len(self.rows) // ROWS_PER_BAND, 1, MOST_BANDS))
        summaries = []
        for band in np.array_split(np.argsort(self.original), count):
            # Each row's own centiles, so that differences between rows do not pass for instability.
            centiles = np.quantile(self.refits[:, band], [0.025, 0.5, 0.975], axis=0)
            summaries.append([self.original[band].mean(), *centiles.mean(axis=1)])
        return np.array(summaries)


def stability(
    sample: Dataset, recipe: Recipe, progress: Progress = no_progress, refits: int = REFITS
) -> Stability:
    draw = draw_patients(sample, MOST_ROWS, recipe.seed)
    sample = draw.sample
    patients = PatientStrata.of(sample)

    def predict_from(rows: Ints | None) -> Floats:
        return finite(fit(recipe, TrainingSet(sample, rows)).model.triage_scores(sample.X))

    def refit(index: int) -> Floats:
        drawn = np.random.default_rng([recipe.seed, index]).integers(
            0, len(patients), len(patients)
        )
        times = np.bincount(drawn, minlength=len(patients))
        # Copies keep their patient's number, so inner folds and Relief never pair one with itself.
        return predict_from(np.repeat(np.arange(len(sample)), times[patients.of_row]))

    original = predict_from(None)
    done = [
        result for result in each_that_can(refit, range(refits), progress) if result is not None
    ]
    method = f"The whole method is fitted again to {refits} bootstrap samples of the patients."
    if len(done) < refits:
        method += f" {refits - len(done)} of them could not be fitted, and are left out."
    if draw.note:
        method += f" {draw.note} A model of the whole cohort is steadier than this."
    return Stability(sample.outcome, draw.rows, original, np.array(done), method)

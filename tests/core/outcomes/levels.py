"""A kind of outcome for tests alone: three levels, predicted as the chance of each.

It is what a new kind takes (a type, a view and a model), and no line of the product knows of it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from wardlight.core.dataset import Outcome
from wardlight.core.fitting.calibrator import Calibrator
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.models.base import Estimator
from wardlight.core.models.catalogue import BASELINE, CATALOGUE
from wardlight.core.models.diagnostics import TrainingDiagnostics
from wardlight.core.models.entry import Hyperparameter, Member, ModelEntry
from wardlight.core.outcomes import OUTCOME_TYPES, OutcomeType
from wardlight.core.outcomes.continuous import Continuous
from wardlight.core.outcomes.scales import Scale
from wardlight.core.report.section import Panel
from wardlight.core.report.views import VIEWS
from wardlight.core.report.views.continuous import ContinuousView
from wardlight.core.triage.bands import Bands
from wardlight.core.validation.formats import cells
from wardlight.core.validation.intervals import mean_over_patients, resample_patients
from wardlight.core.validation.metrics import METRICS, Metric
from wardlight.core.validation.sample_size import continuous_sample_size
from wardlight.core.validation.verdict_item import VerdictItem

NAMES = ("mild", "moderate", "severe")
LEVELS = np.arange(3.0)


@dataclass(frozen=True, eq=False)
class Lines:
    """A straight line for each level, from one score or from several inputs."""

    weights: np.ndarray
    holds_patient_rows = False

    @classmethod
    def through(cls, X, target, weights=None, penalty=0.0):
        design = np.column_stack([X, np.ones(len(X))])
        weighted = design.T * (1 if weights is None else weights)
        ridge = penalty * np.diag(np.arange(design.shape[1]) < design.shape[1] - 1)
        return cls(np.linalg.lstsq(weighted @ design + ridge, weighted @ target)[0])

    def decision_function(self, X):
        return np.column_stack([X, np.ones(len(X))]) @ self.weights

    apply = decision_function


class Tilt(Calibrator):
    """It moves the expected level by its intercept."""

    def apply(self, score):
        return (1 - self.slope) / 3 + self.slope * score + self.intercept * (LEVELS - 1) / 2


class LinesModel(Estimator):
    def __init__(self, penalty=1.0):
        self.penalty = penalty

    def train(self, data):
        return Lines.through(data.X, data.target, penalty=self.penalty), TrainingDiagnostics()


class Levels(OutcomeType):
    scale = Scale()
    relief = "ReliefF"
    baseline_name = "straight lines"
    stratum_count = 3
    association_name, association_floor = "rank correlation", 0.0
    loss_metric = check_metric = card_metric = "rps"
    skill_metric, chance = "rps_skill", 0.0
    guess_name = "share of each level"

    ranks = staticmethod(Continuous.ranks)
    association = Continuous.association

    @classmethod
    def learn_coding(cls, table, kept, choices):
        return OutcomeCoding(Outcome(choices.outcome, "levels"))

    def code(self, coding, table):
        names = table.values[self.outcome.column].astype(object)
        return names.map(dict(zip(NAMES, LEVELS, strict=True))).to_numpy(float)

    def reduce(self, y, patients, how):
        return pd.Series(y).groupby(patients).max().to_numpy()

    @staticmethod
    def strata(y):
        return y

    def halves(self, y):
        return {"Severe": y == 2, "Not severe": y < 2}

    def certain(self, y):
        return np.eye(3)[y.astype(int)]

    target = certain

    def calibrate(self, scores, y, weights=None):
        return Lines.through(scores, self.certain(y), weights)

    def recalibrate(self, predictions, slope):
        gap = predictions.y - 1 - slope * (predictions.triage_scores - 1)
        return Tilt("none", predictions.mean(gap), slope)

    def blend_loss(self, scores, y):
        raise NotImplementedError("Its one model has one member.")

    def losses(self, y, predicted):
        """The ranked probability score."""
        return np.square((predicted - self.certain(y)).cumsum(axis=1)[:, :2]).mean(axis=1)

    def error_metrics(self, predictions):
        guessed = self.losses(predictions.y, predictions.guess)
        return {
            "rps": mean_over_patients(predictions, predictions.losses),
            "rps_skill": resample_patients(
                predictions, [predictions.losses, guessed], lambda own, null: 1 - own / null
            ),
        }

    def calibration(self, predictions):
        x, y = (v - predictions.mean(v) for v in (predictions.triage_scores, predictions.y))
        return {"slope": resample_patients(predictions, [x * y, x * x], np.divide)}

    def bias(self, predictions):
        return mean_over_patients(predictions, predictions.triage_scores - predictions.y)

    def sample_size(self, sample, parameters, published):
        return continuous_sample_size(parameters, published)

    def calibration_item(self, predictions):
        return VerdictItem("calibration", "note", "Not judged", "Its calibration is not judged.")

    def benefit_item(self, predictions, metrics, cut):
        status = "good" if self.beats_chance(metrics) else "caution"
        return VerdictItem("benefit", status, "Against guessing", "By its ranked probabilities.")

    def triage_score(self, predicted):
        """The expected level."""
        return predicted @ LEVELS

    def first_bands(self, predictions, cut):
        return Bands(1.5, 0.5)

    def distribution(self, sample):
        return f"{np.sum(sample.y == 2)} were severe"

    def headline(self, evaluation, cut):
        return f"Its ranked probability score is {evaluation.overall['rps'].value:.3f}."

    def leaderboard_cells(self, evaluation, threshold):
        return {}

    def band_record(self, who, rows, total):
        return f"Of {rows:,.0f} {who}, the mean level was {total / rows:.1f}."

    def patient_answer(self, score):
        return f"The expected level is {score:.1f}."


class LevelsView(ContinuousView):
    outcome_words = "three levels"

    def calibration_figure(self, predictions):
        return go.Figure(go.Bar(x=NAMES, y=predictions.predicted.mean(axis=0)))

    def external_panel(self, predictions):
        return self.calibration_panel(predictions, "Mean chance of each level")

    def overview(self, held_out, cut, height):
        return {"levels": Panel("Levels", self.calibration_figure(held_out))}

    def figures(self, evaluation):
        return self.overview(evaluation.first_fold.training, None, 300)

    def group_cells(self, result, cut):
        return cells(result.metrics, "rps")


def register(patch):
    penalty = Hyperparameter("penalty", "Penalty", "", 1.0, steps=(0.0, 1e6))
    entry = ModelEntry(
        "lines",
        "Straight lines",
        "One for each level.",
        ("levels",),
        (penalty,),
        lambda settings, kind, seed: (Member(LinesModel(**settings)),),
    )
    patch.setitem(OUTCOME_TYPES, "levels", Levels)
    patch.setitem(VIEWS, "levels", LevelsView)
    patch.setitem(CATALOGUE, "lines", entry)
    patch.setitem(BASELINE, "levels", "lines")
    patch.setitem(METRICS, "rps", Metric("RPS", "", ".3f", "lower"))
    patch.setitem(METRICS, "rps_skill", Metric("RPS skill", "", ".3f"))

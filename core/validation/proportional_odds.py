"""Whether each predictor multiplies the odds alike at every cut, as proportional odds assumes.

A score test for each input at each cut, of giving that input a weight of its own there.
"""

import numpy as np
from scipy.special import expit, ndtri

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset
from wardlight.core.fitting.training_set import DesignPlan, TrainingSet
from wardlight.core.models.ordinal_likelihood import OrdinalLikelihood
from wardlight.core.phrases import listed
from wardlight.core.relief import DEFAULT_RELIEF
from wardlight.core.validation.checks.bounds import draw_patients
from wardlight.core.validation.verdict_item import VerdictItem

MOST_ROWS, MOST_INPUTS = 20_000, 300
PATIENTS_PER_INPUT = 5
# In log-odds for each SD of an input. Enough patients show any departure, however slight.
SLIGHT = 0.2
_PENALTY = 0.5  # keeps the fit finite, and hardly moves it
_TOPIC = "proportional_odds"


def proportional_odds_item(sample: Dataset) -> VerdictItem:
    sample = draw_patients(sample, MOST_ROWS, 0).sample
    cuts = list(sample.outcome.type.splits)
    preparation, X = TrainingSet(sample).design(
        DesignPlan("all", DEFAULT_RELIEF, "robust", False, 0)
    )
    is_wide = X.shape[1] > min(MOST_INPUTS, sample.patient_count / PATIENTS_PER_INPUT)
    if is_wide or len(np.unique(sample.y)) <= len(cuts):
        sentence = (
            "The model assumes that each predictor multiplies the odds alike at every cut. There "
            "are too many predictors, or too few patients, to test that."
        )
        return VerdictItem(_TOPIC, "note", "Proportional odds untested", sentence)
    sizes, z = departures(X, sample.y, sample.patients)
    fails = (np.abs(z) > ndtri(1 - 0.025 / z.size)) & (np.abs(sizes) > SLIGHT)
    method = (
        f"A score test for each of {X.shape[1]:,} inputs at each of {len(cuts)} cuts, on every "
        f"predictor, with Bonferroni's correction. A departure counts from {SLIGHT} in log-odds "
        "for each standard deviation."
    )
    if not fails.any():
        sentence = "No predictor clearly weighs more at one cut between the levels than at another."
        return VerdictItem(_TOPIC, "good", "Odds look proportional", sentence, (method,))
    names, places, evidence = preparation.input_names(sample.features), [], []
    for cut in np.argsort(-np.abs(z * fails).max(axis=1))[: fails.any(axis=1).sum()]:
        inputs = np.argsort(-np.abs(z[cut] * fails[cut]))[: fails[cut].sum()]
        places.append(f"for {cuts[cut]} ({listed((names[i] for i in inputs), 3)})")
        shown = listed(f"{names[i]} by {sizes[cut, i]:+.2f}" for i in inputs)
        evidence.append(f"For {cuts[cut]}, the weight should differ from the shared one: {shown}.")
    sentence = (
        "The model assumes that each predictor multiplies the odds alike at every cut, and that "
        f"fails {', and '.join(places)}. Every other model fits each cut apart."
    )
    return VerdictItem(_TOPIC, "caution", "Proportional odds fails", sentence, (*evidence, method))


def departures(X: Floats, y: Floats, patients: Ints) -> tuple[Floats, Floats]:
    """Cuts × inputs: about how far the weight there lies from the shared one, and its z score."""
    fitted = OrdinalLikelihood(X, y)
    fitted.minimise(_PENALTY)
    cut_points, width = fitted.cut_points, X.shape[1]
    ridge = np.r_[np.full(width, _PENALTY), np.zeros(len(cut_points))]
    covariance = np.linalg.pinv(fitted.information + np.diag(ridge), hermitian=True)
    gradients, whose = fitted.row_gradients(), np.unique(patients, return_inverse=True)[1]
    sizes, z = [], []
    for cut, point in enumerate(cut_points):
        risk = expit(X @ fitted.weights - point)
        variance = risk * (1 - risk)
        centred = fitted.X - variance @ fitted.X / variance.sum()
        moves = np.zeros((width, len(ridge)))
        moves[:, :width] = (centred.T * variance) @ fitted.X
        # What is left of each row's part, once the shared fit has taken up what it can.
        parts = centred * ((y > cut) - risk)[:, None] + gradients @ covariance @ moves.T
        by_patient = np.zeros((whose.max() + 1, width))
        np.add.at(by_patient, whose, parts)
        whole = variance @ np.square(centred) + 1e-12
        expected = whole - np.einsum("ij,ij->i", moves @ covariance, moves)
        # Either variance alone runs too small where a cut or a finding is rare.
        spread = np.sqrt(np.maximum(expected, np.square(by_patient).sum(axis=0)) + 1e-12)
        sizes.append(parts.sum(axis=0) / whole)
        z.append(parts.sum(axis=0) / spread)
    return np.array(sizes), np.array(z)

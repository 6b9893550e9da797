"""The one question for each kind of outcome that the contract tests ask of simulated patients."""

import numpy as np
import pandas as pd

from tests import wards

LEVELS = ("mild", "moderate", "severe")

# A new kind adds its keywords of `wardlight.Analysis` here, and its column to `patients`.
QUESTIONS = {
    "binary": {"outcome": "status", "event": "Died"},
    "ordered": {"outcome": "severity", "level": LEVELS},
    "continuous": {"outcome": "days", "worse": "high"},
}


def options_for(kind):
    return QUESTIONS[kind] | {"patient": "id", "only": wards.FINDINGS, "confirm_predictors": True}


def patients(count=240, seed=0):
    """Simulated. In every outcome, what is worse goes with a higher CRP."""
    frame = wards.patients(count, seed)
    is_hot = frame["temperature"] + np.random.default_rng(seed).normal(0, 0.4, count) > 37.8
    return frame.assign(
        severity=pd.cut(frame["days"], [-99, 11, 15, 99], labels=LEVELS),
        diagnosis=np.where(frame["status"] == "Died", np.where(is_hot, "sepsis", "clot"), "cold"),
    )

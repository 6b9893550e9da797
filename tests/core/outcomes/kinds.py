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
    "classes": {"outcome": "diagnosis", "classes": True, "urgent": ["sepsis", "clot"]},
    "time-to-event": {"outcome": "ending", "event": "Died", "follow_up": "followed", "horizon": 21},
}


def options_for(kind):
    return QUESTIONS[kind] | {"patient": "id", "only": wards.FINDINGS, "confirm_predictors": True}


def patients(count=240, seed=0):
    """Simulated. In every outcome, what is worse goes with a higher CRP."""
    frame = wards.patients(count, seed)
    random = np.random.default_rng([seed, 1])
    is_inflamed = frame["crp"].fillna(30) * random.lognormal(0, 0.6, count) > 35
    has_died, seen = frame["status"] == "Died", random.integers(5, 90, count)
    death = np.where(has_died, random.integers(1, 25, count), np.inf)
    return frame.assign(
        severity=pd.cut(frame["days"], [-99, 11, 15, 99], labels=LEVELS),
        diagnosis=np.where(has_died, np.where(is_inflamed, "sepsis", "clot"), "cold"),
        ending=np.where(death <= seen, "Died", "Lost"),
        followed=np.minimum(death, seen),
    )

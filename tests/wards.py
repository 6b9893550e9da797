"""A small simulated cohort, models saved from it, and wards to rank."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.intake.read import read_table
from wardlight.core.recipe import Recipe
from wardlight.core.triage.matching.matched_file import match_to_model
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.triage_list import rank, score
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study

FINDINGS = ["age", "sex", "crp", "creatinine", "temperature", "saturation"]
CHOICES = {
    "binary": CohortChoices("status", ("Died",), patient="id", exclude=("days",)),
    "continuous": CohortChoices("days", patient="id", exclude=("status",), worse="high"),
}


def patients(count=240, seed=0):
    """Simulated. Creatinine is in mg/dL, and a tenth of the CRP results are missing."""
    random = np.random.default_rng(seed)
    illness = random.normal(size=count)

    def noisy(weight):
        return weight * illness + random.normal(size=count)

    frame = pd.DataFrame(
        {
            "id": [f"P{seed}-{number:04}" for number in range(count)],
            "age": (60 + 11 * noisy(0.7)).round(),
            "sex": random.choice(["M", "F"], count),
            "crp": np.exp(3 + 0.7 * noisy(1)).round(1),
            "creatinine": np.exp(0.25 * noisy(0.7)).round(2),
            "temperature": (37.5 + 0.6 * noisy(0.5)).round(1),
            "saturation": np.minimum(94 - 2 * noisy(1), 100).round(),
            "status": np.where(random.random(count) < expit(2.5 * illness - 1), "Died", "Lived"),
            "days": (12 + 2 * noisy(2)).round(2),
        }
    )
    frame.loc[random.random(count) < 0.1, "crp"] = np.nan
    return frame


def ward(count=30, seed=1):
    return patients(count, seed)[["id", *FINDINGS]]


def as_csv(frame):
    return frame.to_csv(index=False).encode()


def saved_from(frame, choices, model=None, threshold=None, folds=3, **settings):
    cohort = build_cohort(read_table(as_csv(frame), "simulated.csv"), choices)
    kind = cohort.sample.outcome.kind
    study = Study(cohort.sample, Validation(folds=folds))
    recipe = Recipe.of(model or ("logistic" if kind == "binary" else "linear"), kind, settings)
    return build_saved_model(cohort, study, study.evaluate(recipe), threshold or Threshold())


@cache
def saved_model(model=None, kind="binary", **settings):
    return saved_from(patients(), CHOICES[kind], model, **settings)


def admitted(frame, saved=None, fixes=None, mapping=None):
    saved = saved or saved_model()
    return match_to_model(
        saved, read_patients(as_csv(frame), "ward.csv", saved.schema, mapping), fixes
    )


def ranked(frame, saved=None, rule=None, fixes=None):
    return rank(score(admitted(frame, saved, fixes)), rule)

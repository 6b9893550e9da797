"""A simulated cohort whose identifiers are easy to find and whose names are hostile."""

import numpy as np
import pandas as pd

from tests.core.validation.known_truth import LINEAR, LOGISTIC, as_csv, cohort_of
from wardlight.core.external.recalibration import recalibrate
from wardlight.core.external.validation import validate_externally
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.report.content import build_report
from wardlight.core.triage.matching.matched_file import match_to_model
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.validation.checks.by_group import held_out_groups, subgroups
from wardlight.core.validation.checks.groups import groups_by
from wardlight.core.validation.checks.importance import importance
from wardlight.core.validation.checks.learning_curve import learning_curve
from wardlight.core.validation.checks.relief_stability import relief_stability
from wardlight.core.validation.checks.stability import stability
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.study import Study

HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}'"
MARKS = ("MRN77", "Family Z", "phoned-QX", "Rarest-QX")


def marked_patients(seed=0, count=120):
    random = np.random.default_rng(seed)
    lactate = random.lognormal(1, 0.5, count)
    patients = pd.DataFrame(
        {
            "patient_id": [f"MRN77{seed}{index:03}" for index in range(count)],
            "surname": [f"Family Z{index // 6}" for index in range(count)],
            "admitted": pd.date_range("2020-01-01", periods=count).strftime("%Y-%m-%d"),
            "lactate": lactate,
            HOSTILE: random.choice([f"{HOSTILE} a", "b", "c"], count),
            "pulse": random.normal(80, 10, count).round().astype(object),
            "score": 3 * lactate + random.normal(0, 6, count),
            "died": np.where(lactate + random.normal(0, 1.5, count) > 3.5, "yes", "no"),
        }
    )
    patients.loc[5, "pulse"] = "phoned-QX"
    patients.loc[7, ["died", "score"]] = None
    return patients


def full_report(outcome):
    """With every check, an external validation and a recalibration."""
    include = ("surname",)
    cohort = cohort_of(marked_patients(), outcome, patient="patient_id", include=include)
    sample, study = cohort.sample, Study(cohort.sample)
    recipe = LOGISTIC if sample.outcome.kind == "binary" else LINEAR
    evaluation = study.evaluate(recipe)
    saved = build_saved_model(cohort, study, evaluation, Threshold())
    later = marked_patients(seed=1)
    later.loc[9, HOSTILE] = "Rarest-QX"
    external = validate_externally(
        match_to_model(saved, read_patients(as_csv(later), "later.csv", saved.schema))
    )
    checks = [
        learning_curve(study, recipe),
        subgroups(evaluation, groups_by(cohort, "surname")),
        subgroups(evaluation, groups_by(cohort, HOSTILE)),
        held_out_groups(study, recipe, groups_by(cohort, "admitted")),
        stability(sample, recipe, refits=20),
        importance(study, recipe),
        relief_stability(sample),
    ]
    report = build_report(
        cohort,
        study,
        evaluation,
        Threshold(),
        checks=checks,
        external=external,
        recalibration=recalibrate(external),
    )
    return cohort, evaluation, report

"""Small cohorts for tests, made as a user's are: from a file."""

import numpy as np
import pandas as pd

from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import ReadOptions


def as_file(source):
    text = source if isinstance(source, str) else source.to_csv(index=False)
    return text.encode()


def cohort_of(source, outcome="died", options=None, **choices):
    table = read_table(as_file(source), "test.csv", options or ReadOptions())
    return build_cohort(table, CohortChoices(outcome, **choices))


def simulated_patients(count=60, seed=0, **columns):
    random = np.random.default_rng(seed)
    frame = {
        "age": random.integers(30, 90, count),
        "crp": random.gamma(2, 20, count).round(1),
        "died": np.arange(count) % 2,
    }
    return pd.DataFrame(frame | columns)


def predictors(cohort):
    return [feature.name for feature in cohort.sample.features]


def said(cohort):
    return " ".join(note.text for note in cohort.notes)


# A's rows are out of order; B's first CRP comes too late; C's comes at exactly 24 hours.
DRAWS = """patient_id,admitted,drawn,age,crp,died
A,2020-03-01 07:00,2020-03-05 08:00,70,300,1
A,2020-03-01 07:00,2020-03-01 08:00,70,,1
A,2020-03-01 07:00,2020-03-01 20:00,70,40,1
A,2020-03-01 07:00,2020-03-02 06:00,70,60,1
B,2020-03-02 09:00,2020-03-02 10:00,50,,0
B,2020-03-02 09:00,2020-03-04 10:00,50,9,0
C,2020-03-03 09:00,2020-03-03 10:00,81,,0
C,2020-03-03 09:00,2020-03-04 10:00,81,12,0
"""

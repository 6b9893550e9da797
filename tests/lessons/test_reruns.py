"""The two papers, rerun."""

from math import sqrt

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict

from tests.lessons.answers import answer, numbers
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort
from wardlight.lessons.parts.printed import TABLES


@pytest.mark.slow
def test_the_leader_swings_more_between_splits_than_it_leads_by(cohorts):
    result = answer("severity")
    assert result.ran_on.startswith("80 drawn from the 375 patients of Tongji")
    assert "into 50 and 30" in result.ran_on
    found = {label: readout.value for label, readout in result.readouts.items()}
    means = np.sort(next(iter(result.views[0].figures.values())).data[1].x)
    assert means[-1] == pytest.approx(found["Best here"])
    assert found["Its best split"] - found["Its worst split"] > means[-1] - np.median(means)
    assert found["Best here"] > found["Always guessing"] + 0.15


@pytest.mark.slow
def test_an_upload_of_eighty_is_used_whole_and_gives_the_five_tables():
    table = read_table(simulated_cohort(80).to_csv(index=False).encode(), "s1.csv")
    steps = []
    result = answer(
        "severity",
        cohort=build_cohort(table, CohortChoices(OUTCOME, (EVENT,))),
        progress=lambda *step: steps.append(step),
    )
    assert result.ran_on.startswith("All 80 patients of s1.csv, of whom 27 had the event")
    assert steps[-1] == (200, 200)
    tables = [view for view in result.views if view.table is not None]
    assert [len(view.table) for view in tables] == [3, 3, 3, 4, 7]
    for view in tables:
        for (_, row), matrix in zip(view.table.iterrows(), view.figures.values(), strict=True):
            cells = [
                float(text[3:].partition("<")[0]) for line in matrix.data[0].text for text in line
            ]
            assert sum(cells) == pytest.approx(30)
            accuracy = float(row["Accuracy"].split()[0])
            assert (cells[0] + cells[3]) / 30 == pytest.approx(accuracy, abs=0.006)
    assert tables[4].table["Accuracy"][0].endswith("[0.9033]")


def test_the_severity_rerun_refuses_a_continuous_outcome():
    with pytest.raises(WardlightError, match="which values are severe"):
        answer("severity", cohort="diabetes")


def test_no_printed_g_mean_exceeds_what_its_row_allows():
    # A mean of geometric means is at most the geometric mean of the means: a check on the copying.
    rows = [figures for _, _, table in TABLES.values() for _, figures in table.values()]
    assert len(rows) == 19
    assert all(g_mean <= sqrt(se * sp) + 1e-3 for _, se, sp, _, _, g_mean in rows)


@pytest.mark.parametrize("whole_patients", [False, True])
@pytest.mark.parametrize("without_motor", [False, True])
@pytest.mark.slow
def test_the_updrs_fit_rests_on_two_leaks(cohorts, whole_patients, without_motor):
    X = pd.read_csv(cohorts / "parkinsons_updrs.data").drop(columns="test_time")
    y, patients = X.pop("total_UPDRS"), X.pop("subject#")
    X = X.drop(columns="motor_UPDRS") if without_motor else X
    folds = KFold(10, shuffle=True, random_state=0).split(X)
    folds = LeaveOneGroupOut().split(X, y, patients) if whole_patients else folds
    r2 = r2_score(y, cross_val_predict(LinearRegression(tol=1e-12), X, y, cv=folds))
    found = numbers("updrs", whole_patients=whole_patients, without_motor=without_motor)
    # Folds of rows are drawn at random, so only those of whole patients are the same in both.
    assert found["Least squares, R²"] == pytest.approx(r2, abs=1e-6 if whole_patients else 0.003)
    assert list(found.values()) == pytest.approx([r2] * 4, abs=0.02)


def test_offline_the_updrs_rerun_says_what_it_used():
    result = answer("updrs", cohort="diabetes", whole_patients=True)
    assert result.ran_on.startswith("Diabetes progression: 442 rows")
    assert "need the Parkinson's cohort" in result.sentence

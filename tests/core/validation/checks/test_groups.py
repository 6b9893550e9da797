import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from tests.core.validation.known_truth import (
    AMOUNT,
    LINEAR,
    LOGISTIC,
    cohort_of,
    linear_sample,
    sample_of,
)
from wardlight.core.errors import WardlightError
from wardlight.core.recipe import Recipe
from wardlight.core.report.check_sections import section_of
from wardlight.core.validation.checks.by_group import held_out_groups, subgroups
from wardlight.core.validation.checks.groups import Groups, grouping_columns, groups_by
from wardlight.core.validation.study import Study


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "patient_id": [f"P{index}" for index in range(120)],
            "age": random.normal(60, 12, 120).round(1),
            "site": ["North"] * 60 + ["South"] * 50 + ["East"] * 2 + [None] * 8,
            "admitted": pd.date_range("2020-01-01", periods=120).strftime("%Y-%m-%d"),
            "died": random.integers(0, 2, 120),
        }
    )
    return cohort_of(frame, "died", patient="patient_id")


def sizes(groups):
    return dict(zip(groups.labels, np.bincount(groups.of_row).tolist(), strict=True))


def test_categories_keep_their_gaps_and_pool_the_rare(cohort):
    assert grouping_columns(cohort) == ["site", "age", "admitted"]
    expected = {"North": 60, "South": 50, "Not recorded": 8, "All others": 2}
    assert sizes(groups_by(cohort, "site")) == expected


def test_dates_become_periods_and_amounts_quarters_that_their_labels_describe(cohort):
    months = {"2020-01": 31, "2020-02": 29, "2020-03": 31, "2020-04": 29}
    assert sizes(groups_by(cohort, "admitted")) == months
    ages = groups_by(cohort, "age")
    first_cut = float(ages.labels[0].removeprefix("up to "))
    assert ((cohort.values["age"] <= first_cut) == (ages.of_row == 0)).all()
    assert np.bincount(ages.of_row) == pytest.approx([30] * 4, abs=2)


def test_a_column_of_single_patients_is_refused_and_a_tiny_group_gets_no_figures(cohort):
    with pytest.raises(WardlightError, match="does not split"):
        groups_by(cohort, "patient_id")
    checked = subgroups(Study(cohort.sample).evaluate(LOGISTIC), groups_by(cohort, "site"))
    assert set(section_of(checked, 0.5).table.iloc[-1]) == {"All others", "2", "–"}


def test_subgroups_match_scikit_learn_and_name_the_group_that_is_served_badly():
    sample = linear_sample(900, [3])
    sample.y[600:] = np.random.default_rng(1).permutation(sample.y[600:])
    groups = Groups("ward", ("A", "B", "C"), np.arange(900) // 300)
    evaluation = Study(sample).evaluate(LOGISTIC)
    checked, held_out = subgroups(evaluation, groups), evaluation.held_out
    for index, result in enumerate(checked.results):
        in_group = groups.of_row[evaluation.row] == index
        folds = [held_out.take(in_group & (evaluation.fold == k)) for k in range(10)]
        expected = np.average(
            [roc_auc_score(each.y, each.predicted) for each in folds],
            weights=[each.y.sum() * (1 - each.y).sum() for each in folds],
        )
        assert result.metrics["auroc"].value == pytest.approx(expected)
    assert "It ranks less well for “C”." in section_of(checked, 0.5).sentence


def test_held_out_sites_match_scikit_learn():
    sample, site = linear_sample(150, [1, 2], AMOUNT), np.arange(150) % 3
    sample.y[site == 2] += 3
    recipe = Recipe.of("linear", "continuous", {"solver": "lls"})
    checked = held_out_groups(Study(sample), recipe, Groups("site", tuple("ABC"), site))
    expected = cross_val_predict(
        LinearRegression(), sample.X, sample.y, groups=site, cv=LeaveOneGroupOut()
    )
    for index, result in enumerate(checked.results):
        assert result.predictions.predicted == pytest.approx(expected[site == index])
    assert "too low for “C”" in section_of(checked, None).sentence


def test_a_patient_seen_in_every_period_cannot_teach_the_model_about_themselves():
    rows = linear_sample(100, [1], AMOUNT)
    study = Study(sample_of(rows.X, rows.y, AMOUNT, np.arange(100) // 2))
    with pytest.raises(WardlightError, match="differs between patients"):
        held_out_groups(study, LINEAR, Groups("visit", ("1", "2"), np.arange(100) % 2))


def test_on_a_large_cohort_a_small_site_is_still_tested_whole():
    site = (np.arange(60_000) < 30).astype(int)
    study = Study(linear_sample(60_000, [1], AMOUNT))
    checked = held_out_groups(study, LINEAR, Groups("site", ("large", "small"), site))
    assert checked.results[-1].predictions.patient_count == 30
    assert "20,000 of the 60,000" in checked.method

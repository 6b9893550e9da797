from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from tests.samples import CONTINUOUS, sample_of
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.cohort import CohortChoices, build_cohort
from wardlight.core.intake.read import read_table
from wardlight.core.models.catalogue import models_for
from wardlight.core.outliers import is_beyond_belief, is_outlier, outlier_limits
from wardlight.core.quantiles import SortedColumns
from wardlight.core.recipe import Recipe
from wardlight.core.triage.assessment import assess
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study


def outliers(values, categorical=False):
    X = np.array(values, float)[:, None]
    limits = outlier_limits(SortedColumns(X), np.array([categorical]))
    return np.flatnonzero(is_outlier(X, limits)).tolist()


def simulated_ward(rows=1_000, seed=0):
    """Age, systolic pressure, creatinine and temperature."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 4))
    X = np.c_[62 + 14 * z[:, 0], 130 + 18 * z[:, 1], 80 * np.exp(0.3 * z[:, 2]), 37 + 0.6 * z[:, 3]]
    return sample_of(X, random.random(rows) < expit(z @ [0.6, -0.8, 0.5, 0.2] - 1.2))


def with_cells(sample, column, values):
    X = sample.X.copy()
    X[: len(values), column] = values
    return replace(sample, X=X)


def risks(sample, X, model="logistic", **method):
    recipe = Recipe.of(model, sample.outcome.kind, **method)
    return fit(recipe, TrainingSet(sample)).model.predict(X)


@pytest.mark.parametrize(
    "slips", [[1300], [16020, 11500], [999] * 4, [13], [0, 1e300], [-99, 1400, 14000]], ids=str
)
@pytest.mark.parametrize("rows", [80, 1_000])
def test_slips_are_found_however_they_hide_each_other(slips, rows):
    pressures = np.random.default_rng(0).normal(130, 15, rows)
    pressures[-rows // 10 :] = np.nan
    assert outliers(pressures) == []
    assert outliers([*slips, *pressures]) == list(range(len(slips)))


@pytest.mark.parametrize(
    "values",
    [
        np.exp(np.linspace(0, 9, 200)),
        [0] * 197 + [3, 4, 5],
        [*range(20, 40)] * 9 + [60] * 20,
        [1, 2, 3, 900],
        [np.nan] * 50,
    ],
    ids=["a long tail", "a rare finding", "a group of patients", "too few to tell", "blank"],
)
def test_what_is_no_outlier(values):
    assert outliers(values) == []


def test_one_slip_is_no_stepping_stone_for_another():
    assert outliers([285, *range(-100, 101), 190]) == [0]


@pytest.mark.parametrize(("rows", "slips"), [(300, 7), (300, 25), (4_000, 40)])
def test_many_slips_are_found_beyond_a_wider_gap(rows, slips):
    temperatures = np.random.default_rng(0).normal(37.2, 0.7, rows)
    temperatures[:slips] *= np.resize([10, 10, 100], slips)
    assert outliers(temperatures) == list(range(slips))


def test_a_slip_is_found_where_nearly_everyone_has_one_value():
    assert outliers([155, 3, 6, 8, 12, 13, 14, *[15] * 400]) == [0]


@pytest.mark.parametrize("model", ["logistic", "recommended"])
def test_extremes_that_go_with_the_event_keep_their_direction(model):
    ward = simulated_ward(300)
    sample = with_cells(ward, 2, [900, 1000, 1100, 1200, 1300, 1400])
    sample.y[:] = np.random.default_rng(0).random(300) < 0.1
    sample.y[:6] = 1
    assert outliers(sample.X[:, 2]) == list(range(6))
    predicted = risks(sample, sample.X, model)
    assert predicted[:6].min() > np.quantile(predicted[6:], 0.99)


def test_a_categorys_codes_are_never_outliers():
    codes = [0, 1] * 50 + [40]
    assert (outliers(codes), outliers(codes, categorical=True)) == ([100], [])


@given(seed=st.integers(0, 999), unit=st.sampled_from([1e-6, 1, 1e9]))
def test_each_column_is_judged_alone_and_in_any_unit(seed, unit):
    random = np.random.default_rng(seed)
    X = random.standard_cauchy((300, 5))
    X[random.random(X.shape) < [0, 0.3, 0.8, 0.97, 1]] = np.nan
    together = is_outlier(X, outlier_limits(SortedColumns(X), np.zeros(5, bool)))
    for column, found in zip(X.T, together.T, strict=True):
        assert outliers(unit * column) == np.flatnonzero(found).tolist()


def test_without_outliers_robust_scaling_is_standard_scaling():
    sample = simulated_ward()
    assert_array_equal(risks(sample, sample.X), risks(sample, sample.X, scaling="standard"))


@pytest.mark.parametrize("model", ["logistic", "svm"])
@pytest.mark.parametrize(("column", "factor"), [(0, 10), (1, 100), (1, 0.1), (2, 10), (3, 0.1)])
def test_two_slips_in_a_thousand_move_nobody_else_by_two_points(model, column, factor):
    clean = simulated_ward()
    slipped, others = with_cells(clean, column, factor * clean.X[:2, column]), clean.X[2:]
    assert abs(risks(slipped, others, model) - risks(clean, others, model)).max() < 0.02


@pytest.mark.parametrize(
    ("model", "kind"),
    [(entry.name, kind) for kind in ("binary", "continuous") for entry in models_for(kind)],
)
def test_no_model_learns_anything_from_the_size_of_a_slip(model, kind):
    clean = simulated_ward(150)
    if kind == "continuous":
        clean = replace(clean, y=clean.y + clean.X[:, 1] / 50, outcome=CONTINUOUS)
    small, large = (with_cells(clean, 1, slips) for slips in ([999, 1400], [1e5, 1e9]))
    assert_allclose(risks(small, clean.X, model), risks(large, clean.X, model), rtol=1e-12)


def test_beyond_its_limit_a_value_counts_as_the_limit_and_never_as_typical():
    sample = simulated_ward()
    patient = np.tile(np.median(sample.X, axis=0), (4, 1))
    patient[1:, 2] = [sample.X[:, 2].max(), 2_000, 1e9]
    typical, highest, beyond, far_beyond = risks(sample, patient)
    assert typical < highest < beyond == far_beyond


def slipped_file():
    """Two rows for each patient, the first ten of whom have no outcome."""
    sample = with_cells(simulated_ward(200), 1, [130] * 20 + [16020, 130, 11500])
    frame = pd.DataFrame(sample.X.round(1), columns=["age", "marker", "creatinine", "temp"])
    frame = frame.assign(patient_id=frame.index + 500, died=sample.y).assign(
        died=lambda rows: rows.died.mask(rows.index < 10)
    )
    return read_table(frame.loc[frame.index.repeat(2)].to_csv(index=False).encode(), "slips.csv")


def test_outliers_are_listed_by_their_row_in_the_file_and_notes_give_no_value():
    cohort = build_cohort(slipped_file(), CohortChoices("died"))
    listed = cohort.outliers[["Column", "Row", "Value"]].to_numpy().tolist()
    assert listed == [["marker", 41, 16020], ["marker", 45, 11500]]
    notes = " ".join(note.text for note in cohort.notes)
    assert "may be mistyped: marker (rows 41, 45)." in notes
    assert "Each is the patient's first row" in notes
    assert "16020" not in notes


def test_a_slip_in_the_cohort_does_not_make_a_slip_on_the_ward_look_ordinary():
    cohort = build_cohort(slipped_file(), CohortChoices("died"))
    study = Study(cohort.sample, Validation(folds=2))
    evaluation = study.evaluate(Recipe.of("logistic", "binary"))
    saved = build_saved_model(cohort, study, evaluation, Threshold())
    ward = np.array([[60, 130, 80, 37], [60, 1300, 80, 37]], float)
    assert assess(saved, ward).by_hand.tolist() == [False, True]


def test_a_long_tails_last_value_is_believed_and_a_slip_is_not():
    marker = np.exp(np.linspace(0, 6, 200))
    X = np.column_stack([np.r_[marker, last] for last in (2_000, 2e7, -900)])
    assert all(outliers(column) == [200] for column in X.T)
    assert is_beyond_belief(X, np.zeros(3, bool)).sum(axis=0).tolist() == [0, 1, 1]

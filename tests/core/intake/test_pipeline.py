"""The cohort, later files and the one-patient form all go through the same steps."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import wards
from tests.core.intake.cohorts import as_file, cohort_of, simulated_patients
from wardlight.core.intake.choices import Reduction
from wardlight.core.intake.conversion import Conversion
from wardlight.core.intake.new_patients import cohort_schema, patients_in, read_patients
from wardlight.core.triage.export import list_table
from wardlight.core.triage.matching.matched_file import ColumnFixes
from wardlight.core.triage.typed_in import assess_typed


def visits(seed, most_rows=3, blank_share=0.0):
    """Simulated patients, each on up to `most_rows` rows."""
    random = np.random.default_rng(seed)
    people = simulated_patients(
        40, seed, patient_id=[f"P{n}" for n in range(40)], sex=random.choice(["F", "M"], 40)
    )
    frame = people.loc[people.index.repeat(random.integers(1, most_rows + 1, 40))]
    count = len(frame)
    findings = pd.DataFrame(
        {
            "crp": random.gamma(2, 20, count).round(1),
            "oxygen": random.choice(["no", "yes"], count),
            "rhythm": random.choice(["sinus", "AF", "paced"], count),
        }
    )
    findings = findings.mask(random.random(findings.shape) < blank_share)
    return frame.reset_index(drop=True).assign(hour=random.integers(0, 72, count), **findings)


@settings(max_examples=30, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    most_rows=st.integers(1, 4),
    blank_share=st.sampled_from([0, 0.3]),
    shuffled=st.booleans(),
    reduction=st.sampled_from([None, *get_args(Reduction)]),
    window=st.sampled_from([None, 0, 24]),
    outcome=st.sampled_from(["died", "age"]),
)
@pytest.mark.slow
def test_a_cohorts_own_file_gives_its_own_matrix(
    seed, most_rows, blank_share, shuffled, reduction, window, outcome
):
    frame = visits(seed, most_rows, blank_share)
    frame = frame.sample(frac=1, random_state=seed) if shuffled else frame
    cohort = cohort_of(frame, outcome, reduction=reduction, window=window)
    later = read_patients(as_file(frame), "again.csv", cohort_schema(cohort)).sample()
    np.testing.assert_array_equal(later.X, cohort.sample.X)
    np.testing.assert_array_equal(later.y, cohort.sample.y)
    np.testing.assert_array_equal(later.patients, cohort.sample.patients)


def test_a_column_that_is_left_out_still_tells_patients_apart():
    schema = cohort_schema(cohort_of(visits(0)))
    ward = visits(1, 1)[:2].assign(patient_id="P1", sex="M", age=[30, 80])
    table = read_patients(as_file(ward), "ward.csv", schema).table
    patients = patients_in(table, schema, ColumnFixes(left_out=frozenset({"age"})))
    assert len(patients) == 2
    assert "age" not in patients.values


def test_a_converted_age_is_compared_in_years():
    schema = cohort_schema(cohort_of(visits(0)))
    ward = visits(1, 1)[:2].assign(patient_id="P1", sex="M", age=[720, 723])
    table = read_patients(as_file(ward), "ward.csv", schema).table
    assert len(patients_in(table, schema, ColumnFixes({"age": Conversion(1 / 12)}))) == 1


def test_the_list_shows_a_converted_mean_in_the_files_own_unit():
    saved = wards.saved_from(visits(0), cohort_of(visits(0), reduction="mean").choices)
    ward = visits(1, 1)[:2].assign(patient_id="P1", sex="M", age=60, hour=[0, 1], crp=[2, 4])
    triage = wards.ranked(ward, saved, fixes=ColumnFixes({"crp": Conversion(10)}))
    assert triage.ward.patients.values["crp"].tolist() == [30]
    assert list_table(triage, per_patient=True)["crp"].tolist() == ["3"]


def test_typing_over_a_patient_is_as_changing_their_file():
    saved, ward = wards.saved_model(), wards.ward()
    ward["creatinine"] *= 88.4
    fixes = ColumnFixes({"creatinine": Conversion(1 / 88.4)}, left_out=frozenset({"saturation"}))
    inputs = [each.name for each in saved.schema.inputs]
    typed = {inputs.index("age"): 91, inputs.index("sex"): 0, inputs.index("crp"): np.nan}
    found = assess_typed(saved, typed, wards.admitted(ward, fixes=fixes), 3)
    changed = wards.admitted(ward.assign(age=91, sex="F", crp=np.nan), fixes=fixes)
    np.testing.assert_array_equal(found.X[0], changed.X[3])


@pytest.mark.parametrize("count", [1, 8])
def test_a_ward_of_only_ones_is_asked_what_they_mean(count):
    frame = wards.patients().assign(oxygen=["no", "yes"] * 120, copd=["No", "No", "Yes"] * 80)
    saved = wards.saved_from(frame, wards.CHOICES["binary"])
    place = [feature.name for feature in saved.schema.features].index("oxygen")
    ward = wards.ward(count).assign(oxygen=1, copd="No")
    assert [shift.column for shift in wards.admitted(ward, saved).shifts] == ["oxygen"]
    for code, meaning in enumerate(["no", "yes"]):
        settled = wards.admitted(ward, saved, ColumnFixes(recoded={"oxygen": {"1": meaning}}))
        assert settled.is_ready
        assert (settled.X[:, place] == code).all()
    beside_zeros = wards.admitted(ward.assign(copd=0), saved)
    assert beside_zeros.is_ready
    assert (beside_zeros.X[:, place] == 1).all()

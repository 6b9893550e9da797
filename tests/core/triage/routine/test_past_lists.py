import io
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.wards import ranked, saved_model, ward
from wardlight.core.errors import WardlightError
from wardlight.core.storage import model_file
from wardlight.core.storage.spreadsheet import to_csv, to_xlsx
from wardlight.core.triage.bands import LOW, Bands
from wardlight.core.triage.export import list_table
from wardlight.core.triage.handover import handover_sheet
from wardlight.core.triage.routine.bedside import Overrule
from wardlight.core.triage.routine.naming import ListChoices
from wardlight.core.triage.routine.past_list import OVERRULED, in_order, read_list
from wardlight.core.triage.routine.roster import Roster, match
from wardlight.core.triage.saved.binned_outcomes import BinnedOutcomes


def roster(column, identifiers, is_chosen=True, **facts):
    def texts(values):
        return pa.array(list(map(str, values)), pa.large_string())

    return Roster(column, texts(identifiers), {k: texts(v) for k, v in facts.items()}, is_chosen)


def saved_again_in_germany(table):
    frame = pd.read_csv(io.BytesIO(to_csv(table)))
    return frame.to_csv(index=False, sep=";", decimal=",").encode("cp1252")


@pytest.mark.parametrize("write", [to_csv, to_xlsx, saved_again_in_germany])
def test_an_export_reads_back_whole(write):
    triage = ranked(ward())
    top = int(triage.order[0])
    triage = triage.with_overruled({top: Overrule(LOW, "comfort care")})
    triage = replace(triage, choices=ListChoices(made=datetime(2025, 3, 1, 8)))
    past = read_list(write(list_table(triage)), "list", saved_model())
    assert past.is_of_this_model
    assert past.made == datetime(2025, 3, 1, 8)
    assert past.roster.identifiers.to_pylist() == ward()["id"][triage.order].tolist()
    np.testing.assert_allclose(past.predicted, triage.scored.assessment.predicted[triage.order])
    np.testing.assert_allclose(past.X, triage.ward.X[triage.order])
    (line,) = np.flatnonzero(past.band != past.model_band)
    assert (past.band[line], past.texts(OVERRULED)[line]) == (LOW, "comfort care")


def test_a_list_of_the_first_release_is_known_by_its_answers():
    content = to_csv(list_table(ranked(ward())).loc[:, :"saturation"])
    past = read_list(content, "old.csv", saved_model())
    assert past.is_of_this_model
    assert (past.made, past.roster.column) == (None, "id")
    np.testing.assert_allclose(saved_model().model.predict(past.X), past.predicted)
    assert not read_list(content, "old.csv", saved_model("svm")).is_of_this_model


def test_a_fingerprint_outlasts_saving_and_new_bands_but_not_another_fit():
    saved = saved_model()
    opened = model_file.from_bytes(model_file.to_bytes(replace(saved, bands=Bands(0.9, 0.1))))
    assert opened.fingerprint == saved.fingerprint
    member = saved.model.members[0]
    member = replace(member, calibrator=replace(member.calibrator, intercept=0.01))
    other = replace(saved, model=replace(saved.model, members=(member,)))
    assert other.fingerprint != saved.fingerprint


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda t: t.drop(columns="risk"), "not a list that Wardlight exported"),
        (lambda t: t.assign(risk=100 * t["risk"]), "between 0 and 1"),
        (lambda t: t.assign(risk="35%"), "no longer holds plain numbers"),
        (lambda t: t.assign(band="urgent"), "each band must be one of"),
        (lambda t: pd.concat([t, t.assign(listed_at="2020-01-01")]), "several lists"),
    ],
)
def test_a_spoilt_list_is_refused(spoil, said):
    with pytest.raises(WardlightError, match=said):
        read_list(to_csv(spoil(list_table(ranked(ward())))), "list.csv", saved_model())


def test_patients_match_by_identifier_however_it_is_spelled():
    found = match(
        roster("MRN", ["008", "ab1 ", "", "Unknown", "007", "009"]),
        roster("MRN", ["7.0", "unknown", "", "AB1", "8", "10"]),
    )
    assert found.earlier.tolist() == [4, 3, -1, -1, 0, -1]
    assert np.flatnonzero(found.is_new).tolist() == [5]
    assert np.flatnonzero(found.is_gone).tolist() == [5]
    assert np.flatnonzero(found.is_unsure).tolist() == [2, 3]


def test_a_reused_bed_is_not_the_same_patient():
    earlier = roster("Bed", [1, 2, 3, 4, 5], age=[70, 55, 80, 61, ""], sex="MFMFM")
    found = match(roster("Bed", [1, 2, 3, 4, 5], age=[70, 34, 80, 62, 50], sex="MFFFM"), earlier)
    assert found.earlier.tolist() == [0, -1, -1, -1, -1]
    assert found.is_reused.tolist() == found.is_gone.tolist() == [False, True, True, True, False]
    assert found.is_unsure.tolist() == [False] * 4 + [True]
    assert match(roster("Bed", [1, 2]), roster("Bed", [1, 2])).is_unsure.all()


def test_a_birthday_or_another_spelling_is_the_same_patient():
    earlier = roster("MRN", [11], age=[70], sex=["Male"], birth=["1950-04-01"], name=["LEE, Ann"])
    later = roster("MRN", [11], age=[71], sex=["M"], birth=["1/4/1950"], name=["Ann Lee"])
    assert match(later, earlier).earlier.tolist() == [0]


def test_what_a_spreadsheet_does_to_a_fact_makes_nobody_a_stranger():
    earlier = roster("MRN", [1, 2], birth=["01-Apr-50", "4/2/50"], nhs=["4.00123E+11", "unknown"])
    later = roster("MRN", [1, 2], birth=["1950-04-01", "1951-04-02"], nhs=["400123456789", "7"])
    assert match(later, earlier).earlier.tolist() == [0, -1]


def test_an_admission_tells_a_beds_patients_apart_and_a_readmitted_patient_is_the_same():
    def on(column, *arrival):
        return roster(column, [1, 2, 3], False, age=[70] * 3, arrival=arrival)

    then = "01/03/2025 08:15", "01/03/2025 08:15", "Elective"
    now = "2025-03-01 08:15:32", "2025-03-04 10:00:00", "Elective"
    found = match(on("Bed", *now), on("Bed", *then))
    assert found.earlier.tolist() == [0, -1, -1]
    assert found.is_new.tolist() == [False, True, False]
    assert match(on("MRN", *now), on("MRN", *then)).earlier.tolist() == [0, 1, 2]


def test_a_list_given_in_several_forms_counts_once():
    table = list_table(ranked(ward()))
    forms = (write(table) for write in (to_csv, to_xlsx, saved_again_in_germany))
    assert len(in_order(read_list(each, "list", saved_model()) for each in forms)) == 1


@pytest.mark.parametrize(("events", "name"), [(5, "Low"), (6, "Less urgent"), (10, "Less urgent")])
def test_a_band_is_not_called_low_when_a_tenth_of_its_patients_had_the_event(events, name):
    held_out = BinnedOutcomes(np.array([0.2, 0.5]), np.full(3, 60.0), np.array([events, 20.0, 40]))
    saved = replace(saved_model(), binned_outcomes=held_out, bands=Bands(0.5, 0.2))
    triage = ranked(ward(), saved)
    assert triage.lines(triage.order)[-1].band_label == f"▽ {name}"
    assert name in handover_sheet(triage)
    assert list_table(triage)["band"].iloc[-1] == "low"


def test_identifiers_that_only_count_the_rows_match_nobody():
    earlier = roster("patient_id", range(1, 7), age=[70, 55, 80, 61, 40, 33])
    later = roster("patient_id", range(1, 7), age=[55, 80, 61, 40, 39, 90])
    assert (match(later, earlier).earlier == -1).all()


def test_two_wards_may_each_have_a_bed_three():
    earlier = roster("Bed", [3, 3], age=[70, 70], ward="AB")
    assert match(roster("Bed", [3, 3], age=[70, 70], ward="BA"), earlier).earlier.tolist() == [1, 0]

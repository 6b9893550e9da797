"""The bedside scores against their published tables, through the same path as a user's file."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import wardlight
from wardlight import WardlightError
from wardlight.api.scores import scored as listed_by
from wardlight.core.clinical.scores import SCORES

UREA, CRP = "urea (mmol/L)", "CRP (mg/L)"
WELL = {
    "respiration": 14,
    "spo2": 98,
    "spo2 scale": 1,
    "oxygen": "no",
    "systolic": 120,
    "diastolic": 80,
    "pulse": 70,
    "avpu": "A",
    "temperature": 37.0,
    "age": 40,
    "sex": "F",
    "number of comorbidities": 0,
    UREA: 5.0,
    CRP: 10,
}
COUNT = {"measure": {"number of comorbidities": "comorbidities"}}


def ward(*patients):
    return pd.DataFrame([WELL | patient for patient in patients])


def scored(name, *patients, **options):
    return wardlight.score(name, ward(*patients), **(COUNT | options)).sort_index()


def cases(columns, rows):
    return [(dict(zip(columns, row, strict=False)), *row[len(columns) :]) for row in rows]


NEWS2 = cases(
    ("respiration", "spo2", "spo2 scale", "oxygen", "systolic", "pulse", "avpu", "temperature"),
    [
        (12, 96, 1, "no", 111, 90, "A", 36.1, 0, "low"),
        (20, 95, 1, "no", 110, 91, "A", 38.1, 4, "low"),
        (8, 96, 1, "no", 219, 51, "A", 38.0, 3, "low-medium"),
        (21, 93, 1, "no", 101, 50, "A", 37.0, 6, "medium"),
        (16, 92, 2, "yes", 120, 70, "A", 37.0, 2, "low"),
        (11, 93, 2, "no", 220, 41, "A", 36.0, 6, "medium"),
        (24, 93, 2, "yes", 100, 111, "A", 39.0, 10, "high"),
        (25, 97, 2, "yes", 90, 131, "V", 35.0, 20, "high"),
    ],
)
MEWS = cases(
    ("systolic", "pulse", "respiration", "temperature", "avpu"),
    [
        (101, 100, 14, 35.0, "A", 0, "low"),
        (100, 101, 15, 38.4, "A", 3, "low"),
        (81, 111, 20, 37.0, "A", 4, "low"),
        (120, 130, 14, 37.0, "A", 3, "medium"),
        (80, 40, 21, 38.5, "V", 9, "high"),
        (200, 129, 8, 34.9, "P", 10, "high"),
        (70, 130, 30, 39.0, "U", 14, "high"),
    ],
)
QSOFA = cases(
    ("respiration", "systolic", "gcs"),
    [
        (21, 101, 15, 0, "low"),
        (22, 101, 15, 1, "low"),
        (21, 100, 15, 1, "low"),
        (21, 101, 14, 1, "low"),
        (22, 100, 15, 2, "high"),
        (22, 100, 14, 3, "high"),
    ],
)
PNEUMONIA = cases(
    ("confusion", UREA, "respiration", "systolic", "diastolic", "age"),
    [
        ("no", 7.0, 29, 90, 61, 64, (0, "low"), (0, "low")),
        ("no", 7.1, 29, 90, 61, 64, (1, "low"), (0, "low")),
        ("no", 7.0, 29, 90, 60, 65, (2, "intermediate"), (2, "intermediate")),
        ("no", 5.0, 29, 89, 60, 40, (1, "low"), (1, "intermediate")),
        ("yes", 7.0, 30, 89, 61, 64, (3, "high"), (3, "high")),
        ("yes", 7.1, 30, 89, 60, 65, (5, "high"), (4, "high")),
    ],
)
FOUR_C = cases(
    ("age", "sex", "number of comorbidities", "respiration", "spo2", "gcs", UREA, CRP),
    [
        (49, "F", 0, 19, 92, 15, 6.9, 49, 0, "low"),
        (50, "M", 0, 19, 92, 15, 6.9, 49, 3, "low"),
        (59, "F", 0, 20, 92, 15, 7.0, 49, 4, "intermediate"),
        (60, "M", 1, 29, 92, 15, 14.0, 50, 9, "high"),
        (79, "F", 2, 30, 91, 15, 7.1, 100, 15, "very high"),
        (80, "M", 3, 30, 91, 14, 14.1, 100, 21, "very high"),
    ],
)
SHOCK = cases(
    ("pulse", "systolic"),
    [
        (59, 100, 0.59, "class I"),
        (72, 120, 0.6, "class II"),
        (90, 100, 0.9, "class II"),
        (100, 100, 1, "class III"),
        (126, 90, 1.4, "class IV"),
    ],
)
REFERENCE = {
    "news2": NEWS2,
    "mews": MEWS,
    "qsofa": QSOFA,
    "curb65": [(patient, *curb) for patient, curb, _ in PNEUMONIA],
    "crb65": [(patient, *crb) for patient, _, crb in PNEUMONIA],
    "4c": FOUR_C,
    "shock-index": SHOCK,
}


@pytest.mark.parametrize("name", SCORES)
def test_worked_cases_together_and_one_at_a_time(name):
    patients, totals, bands = zip(*REFERENCE[name], strict=True)
    alone = pd.concat([scored(name, patient) for patient in patients])
    for found in (scored(name, *patients), alone):
        assert found["score"].tolist() == list(totals)
        assert found["band"].tolist() == list(bands)


ON_SCALE_2 = {"spo2 scale": 2}
# Each step's two ends and its points, beyond those that the rest of the patient earns.
STEPS = [
    ("news2", "respiration", {}, "8:3 9:1 11:1 12:0 20:0 21:2 24:2 25:3 20.4:0 20.5:2"),
    ("news2", "spo2", {}, "91:3 92:2 93:2 94:1 95:1 96:0"),
    ("news2", "spo2", ON_SCALE_2, "83:3 84:2 85:2 86:1 87:1 88:0 92:0 93:0 100:0"),
    ("news2", "spo2", ON_SCALE_2 | {"oxygen": "yes"}, "83:5 88:2 92:2 93:3 94:3 95:4 96:4 97:5"),
    ("news2", "systolic", {}, "90:3 91:2 100:2 101:1 110:1 111:0 219:0 220:3"),
    ("news2", "pulse", {}, "40:3 41:1 50:1 51:0 90:0 90.4:0 90.5:1 110:1 111:2 130:2 131:3"),
    ("news2", "temperature", {}, "35:3 35.05:1 36:1 36.1:0 38:0 38.04:0 38.05:1 39:1 39.1:2"),
    ("mews", "systolic", {}, "70:3 71:2 80:2 81:1 100:1 101:0 199:0 200:2"),
    ("mews", "pulse", {}, "40:2 41:1 50:1 51:0 100:0 101:1 110:1 111:2 129:2 130:3"),
    ("mews", "respiration", {}, "8:2 9:0 14:0 15:1 20:1 21:2 29:2 30:3"),
    ("mews", "temperature", {}, "34.9:2 35:0 38.4:0 38.5:2"),
    ("qsofa", "systolic", {}, "100:1 100.4:0"),
    ("4c", "age", {}, "49.9:0 50:2 59:2 60:4 69:4 70:6 79:6 80:7"),
    ("4c", CRP, {}, "49.9:0 50:1 99.9:1 100:2"),
]


@pytest.mark.parametrize(("name", "column", "rest", "steps"), STEPS)
def test_every_boundary(name, column, rest, steps):
    values, points = zip(*(map(float, pair.split(":")) for pair in steps.split()), strict=True)
    found = scored(name, *(rest | {column: value} for value in values))
    assert found["score"].tolist() == list(points)


def test_usual_cut_offs():
    def alarms(name, *totals):
        return SCORES[name].alarms(np.array(totals)).tolist()

    for name, start in {"news2": 5, "mews": 5, "qsofa": 2, "curb65": 3, "4c": 9}.items():
        assert alarms(name, start - 1, start) == [False, True]
    assert alarms("shock-index", 90 / 100, 0.901) == [False, True]


def test_other_units_land_on_the_same_side_of_a_limit():
    def one(name, old, new, *values):
        frame = ward(*({old: value} for value in values)).rename(columns={old: new})
        return wardlight.score(name, frame, **COUNT).sort_index()["score"].tolist()

    assert one("curb65", UREA, "BUN (mg/dL)", 19.6, 19.7) == [0, 1]
    assert one("4c", UREA, "BUN (mg/dL)", 19.5, 19.6, 39.2, 39.3) == [0, 1, 1, 3]
    assert one("4c", CRP, "CRP (mg/dL)", 4.9, 5, 10) == [0, 1, 2]
    assert one("news2", "temperature", "temperature", 95, 100.4, 100.6) == [3, 0, 1]
    assert one("news2", "spo2", "spo2", 0.91, 0.955, 0.95) == [3, 0, 1]


@pytest.mark.parametrize(
    ("name", "changes", "dropped", "remedy"),
    [
        ("curb65", [{"urea": 40}], UREA, "urea=urea:UNIT"),
        ("4c", [{"CRP": 25}], CRP, "CRP=crp:UNIT"),
        ("4c", [{"sex": 0}, {"sex": 1}], "", "sex=0:MEANING,1:MEANING"),
        ("news2", [{"avpu": 0}, {"avpu": 1}], "", "avpu=0:MEANING,1:MEANING"),
        ("news2", [{"oxygen": 1}, {"oxygen": 2}], "", "oxygen=1:MEANING,2:MEANING"),
        ("news2", [{}, {"avpu": "drowsy"}], "", "avpu=drowsy:MEANING"),
        ("news2", [{}], "oxygen", "oxygen=air"),
        ("news2", [{"pulse day 2": 130}], "", "pulse=pulse"),
    ],
)
def test_nothing_that_could_change_a_score_is_guessed(name, changes, dropped, remedy):
    frame = ward(*changes).drop(columns=dropped or [])
    with pytest.raises(WardlightError, match=remedy):
        wardlight.score(name, frame, **COUNT)


def test_codes_mean_what_the_user_says():
    patients = ({"sex": 1}, {"sex": 2}, {"sex": 9})
    found = scored("4c", *patients, code={"Sex": {1: "male", 2: "F", 9: "unknown"}})
    assert found["score_lowest"].tolist() == [1, 0, 0]
    assert found["score_highest"].tolist() == [1, 0, 1]
    found = scored("mews", {}, {"avpu": "drowsy"}, {"avpu": "U"}, code="avpu=drowsy:voice")
    assert found["score"].tolist() == [0, 1, 3]


def test_confusion_counts_in_any_column():
    assert scored("news2", {"avpu": "C"}, {"avpu": "Alert"})["score"].tolist() == [3, 0]
    assert scored("news2", {"confusion": "yes"}, {"confusion": "no"})["score"].tolist() == [3, 0]
    assert scored("mews", {"avpu": "C"}).iloc[0]["flags"] == "The total could be 0 to 1"


def test_a_patient_who_is_not_alert_is_not_cleared_by_no_confusion():
    pairs = [("no", "U"), ("no", "A"), ("no", None), ("yes", "A"), (None, "P"), (None, "A")]
    found = scored("crb65", *({"confusion": said, "avpu": avpu} for said, avpu in pairs))
    assert found["score_lowest"].tolist() == [1, 0, 0, 1, 1, 0]
    assert found["score_highest"].tolist() == [1, 0, 0, 1, 1, 1]


def test_an_assumption_fills_only_gaps_and_is_stated():
    patients = ({"oxygen": None}, {"oxygen": "yes"}, {"oxygen": "no"})
    found = scored("news2", *patients, assume={"oxygen": "air"})
    assert found["score"].tolist() == [0, 2, 0]
    assert set(found["flags"]) == {"Assuming room air where blank"}
    assert "assuming room air" in found.attrs["notes"][0]
    unknown = wardlight.score("news2", ward({}).drop(columns="oxygen"), assume="oxygen=unknown")
    assert unknown.iloc[0]["flags"] == "Missing: supplemental oxygen. The total could be 0 to 2"


@pytest.mark.parametrize(
    ("assume", "patients", "lowest", "highest"),
    [
        ("avpu=alert", [{"avpu": None, "GCS": 8}, {"avpu": None}, {"GCS": 15}], [0] * 3, [3, 0, 0]),
        ("oxygen=air", [{"oxygen": None, "FiO2": 60}, {"oxygen": None}, {}], [0] * 3, [2, 0, 0]),
    ],
)
def test_nothing_is_assumed_against_another_column(assume, patients, lowest, highest):
    found = scored("news2", *patients, assume=assume)
    assert (found["score_lowest"].tolist(), found["score_highest"].tolist()) == (lowest, highest)
    assert found["band"].tolist() == ["assess by hand", "low", "low"]


def test_mews_assumes_nobody_alert_whose_gcs_is_low():
    frame = ward({"GCS": 8}, {"GCS": 15}, {"GCS": None}).drop(columns="avpu")
    found = wardlight.score("mews", frame, assume="avpu=alert").sort_index()
    assert found["score_highest"].tolist() == [3, 0, 0]


def test_an_assumption_replaces_no_cell_that_cannot_be_read():
    def qsofa(*cells):
        frame = ward(*({"GCS": cell} for cell in cells)).drop(columns="avpu")
        return wardlight.score("qsofa", frame, assume="gcs=15").sort_index()

    assert qsofa("E3V4M5", "10T", None)["score_highest"].tolist() == [1, 1, 0]
    with pytest.raises(WardlightError, match="10T"):
        qsofa(*["15"] * 30, "10T")


@pytest.mark.parametrize(
    ("heading", "air", "oxygen"),
    [
        ("O2 flow (L/min)", 0, 4),
        ("O2 flow rate", 0, 4),
        ("Oxygen (L/min)", 0, 2),
        ("O2 device", "Room air", "Nasal cannula"),
        ("O2", "RA", "NC"),
        ("FiO2", 21, 28),
    ],
)
def test_room_air_is_not_assumed_of_a_patient_on_oxygen(heading, air, oxygen):
    frame = ward({heading: air}, {heading: oxygen}, {heading: None}).drop(columns="oxygen")
    found = wardlight.score("news2", frame, assume="oxygen=air").sort_index()
    assert found["score"].tolist() == [0, 2, 0]


def test_a_short_list_may_have_short_headings():
    frame = ward({}, {"respiration": 22, "pulse": 95})
    frame = frame.rename(columns={"respiration": "RR", "pulse": "HR"})
    assert wardlight.score("news2", frame)["score"].tolist() == [3, 0]
    with pytest.raises(WardlightError, match="RR=respiration"):  # a pressure, in German
        wardlight.score("news2", frame.assign(RR=[120, 135]))


def test_only_a_whole_total_has_a_death_rate():
    patients = ward({}, {"age": 50, "sex": "M"}, {"age": 80, "spo2": None})
    listed = listed_by("4c", patients, {"measure": ["number of comorbidities=comorbidities"]})
    rates = [line.flags.partition(" died")[0] for line in listed.lines(np.arange(3))]
    assert rates == ["0.3% or less", "2.3%", listed.flags[2]]


def test_a_missing_item_gives_a_range_and_is_never_low():
    shocked = {"systolic": 80, "pulse": 140, "respiration": 22}
    found = wardlight.score(
        "news2", ward({}, {"spo2": None}, shocked | {"temperature": None}, {"pulse": 999})
    )
    assert found.index.tolist() == [2, 1, 3, 0]
    assert found["band"].tolist() == ["high", "assess by hand", "assess by hand", "low"]
    assert found["score"].isna().tolist() == [True, True, True, False]
    assert found["score_lowest"].tolist() == [8, 0, 0, 0]
    assert found["score_highest"].tolist() == [11, 3, 3, 0]


@pytest.mark.parametrize(
    ("name", "patient", "low", "high", "band"),
    [
        ("shock-index", {"pulse": 80, "systolic": 0}, np.nan, np.nan, "assess by hand"),
        ("shock-index", {"pulse": 0}, np.nan, np.nan, "assess by hand"),
        ("news2", {"oxygen": "unknown"}, 0, 2, "assess by hand"),
        ("qsofa", {"systolic": None}, 0, 1, "assess by hand"),
        ("crb65", {"systolic": 80, "diastolic": None}, 1, 1, "intermediate"),
        ("4c", {"oxygen": "yes"}, 0, 2, "assess by hand"),
        ("4c", {"oxygen": "yes", "spo2": 90}, 2, 2, "low"),
        ("news2", {"age": 6}, 0, 0, "assess by hand"),
        ("news2", {"temperature": "<35"}, 3, 3, "low-medium"),
        ("news2", {"spo2": "<94"}, 2, 3, "assess by hand"),
        ("news2", {"pulse": 140, "systolic": 95, "spo2": None}, 5, 8, "medium or higher"),
    ],
)
def test_what_is_only_partly_known(name, patient, low, high, band):
    found = scored(name, patient, {}).iloc[0]
    np.testing.assert_equal([found["score_lowest"], found["score_highest"]], [low, high])
    assert found["band"] == band


PROBES = {
    "respiration": (8, 14, 22, 30),
    "spo2": (80, 90, 94, 98),
    "spo2 scale": (1, 2),
    "oxygen": ("no", "yes"),
    "systolic": (60, 95, 120),
    "diastolic": (50, 80),
    "avpu": ("A", "U"),
    UREA: (5.0, 20.0),
}


@given(
    st.sampled_from(["news2", "mews", "qsofa", "curb65", "4c"]),
    st.fixed_dictionaries({name: st.sampled_from(values) for name, values in PROBES.items()}),
    st.sets(st.sampled_from(list(PROBES)), max_size=3),
)
def test_the_range_is_that_of_every_way_to_fill_the_gaps(name, patient, gaps):
    filled = itertools.product(*(PROBES[gap] for gap in gaps))
    ways = (patient | dict(zip(gaps, values, strict=True)) for values in filled)
    found = scored(name, patient | dict.fromkeys(gaps), *ways)
    gapped, whole = found.iloc[0], found.iloc[1:]
    assert gapped["score_lowest"] == whole["score_lowest"].min()
    assert gapped["score_highest"] == whole["score_highest"].max()


KTAS = {
    "measure": {"Mental": "avpu"},
    "code": "Mental=1:A,2:V,3:P,4:U",
    "assume": {"oxygen": "air"},
}


@pytest.mark.parametrize(
    ("name", "rows", "total", "aurocs"),
    [
        ("news2", 564, 903, (0.5932, 0.6207)),
        ("mews", 1236, 1953, (0.5964, 0.6260)),
        ("qsofa", 1238, 302, (0.5805, 0.6430)),
        ("crb65", 1235, 679, (0.6003, 0.6480)),
        ("shock-index", 1242, 810.407, (0.4895, 0.5145)),
    ],
)
def test_on_emergency_patients(cohorts, name, rows, total, aurocs):
    found = wardlight.score(name, cohorts / "ktas.csv", **KTAS)
    lacking = found["flags"].str.contains("Missing")
    whole = found[~lacking].dropna(subset="score")
    assert (len(whole), whole["score"].sum()) == (rows, pytest.approx(total, abs=1e-3))
    for level, auroc in zip((3, 2), aurocs, strict=True):
        urgent = whole["KTAS_expert"] <= level
        assert roc_auc_score(urgent, whole["score"]) == pytest.approx(auroc, abs=1e-4)
    assert not found.loc[lacking, "band"].isin(["low", "class I"]).any()
    if name == "news2":
        bands = {"low": 501, "low-medium": 26, "medium": 20, "high": 17}
        assert whole["band"].value_counts().to_dict() == bands
        auroc = roc_auc_score(found["KTAS_expert"] <= 3, found["score_lowest"])
        assert auroc == pytest.approx(0.6077, abs=1e-4)


def test_the_lowest_total_on_covid_patients_who_lack_several_items(cohorts):
    file = pd.read_csv(cohorts / "montefiore.csv", sep=";", decimal=",")
    either = [["MI", "CHF"], ["COPD"], ["Renal Disease"], ["DEMENT"], list(file.filter(like="DM "))]
    results = {"age": "Age.1", "spo2": "OsSats", "BUN (mg/dL)": "BUN", "CRP (mg/dL)": "CrctProtein"}
    frame = pd.DataFrame({name: file[old].replace(0, np.nan) for name, old in results.items()})
    frame["comorbidities"] = sum(file[names].max(axis=1) for names in either)
    lacking = ("sex", "respiration", "gcs", "confusion", "systolic", "diastolic")
    assume = dict.fromkeys(lacking, "unknown") | {"oxygen": "air"}
    for name, needs, rows, total, auroc in (
        ("4c", list(results), 3354, 23_632, 0.7729),
        ("curb65", ["age", "BUN (mg/dL)"], 4106, 4126, 0.7090),
    ):
        found = wardlight.score(name, frame.dropna(subset=needs), assume=assume)
        lowest = found["score_lowest"]
        assert (len(found), lowest.sum()) == (rows, total)
        assert roc_auc_score(file["Death"][found.index], lowest) == pytest.approx(auroc, abs=1e-4)
        assert found["score"].isna().all()
        assert "low" not in set(found["band"])


@pytest.mark.slow
def test_shock_index_after_infarction(cohorts):
    found = wardlight.score("shock-index", cohorts / "gusto.csv").query("score > 0")
    assert len(found) == 40_822
    assert roc_auc_score(found["day30"], found["score"]) == pytest.approx(0.6531, abs=1e-4)

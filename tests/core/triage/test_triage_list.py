import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.wards import CHOICES, FINDINGS, admitted, patients, ranked, saved_from, saved_model, ward
from wardlight.core.intake.cohort import CohortChoices
from wardlight.core.storage.spreadsheet import to_csv, to_xlsx
from wardlight.core.triage import export
from wardlight.core.triage.bands import BY_HAND, HIGH, BandRule
from wardlight.core.triage.handover import MOST_LINES, handover_sheet


def listed(frame, saved=None, **options):
    return export.list_table(ranked(frame, saved, **options))


def test_a_very_well_patient_has_a_low_risk_and_comes_last():
    frame = ward()
    frame.loc[4, FINDINGS] = [35, "F", 2.0, 0.65, 36.6, 100]
    table = listed(frame)
    assert (table["row"].iloc[-1], table["band"].iloc[-1]) == (5, "low")
    assert table["risk"].iloc[-1] < 0.03
    assert table["risk"].is_monotonic_decreasing
    assert list(table.columns[:11]) == ["row", "risk", "band", "flags", "id", *FINDINGS]


def test_the_order_spelling_and_number_of_columns_change_no_risk():
    other = ward().assign(bed=7).rename(columns={"crp": "CRP ", "age": "Âge"}).iloc[:, ::-1]
    assert listed(other)[["row", "risk"]].equals(listed(ward())[["row", "risk"]])


@settings(max_examples=10)
@given(st.lists(st.integers(0, 29), min_size=1, max_size=6, unique=True))
def test_nobody_else_in_the_file_changes_a_patients_answer(rows):
    saved, frame = saved_model("recommended"), ward()
    frame.loc[3, "creatinine"] = 90
    columns = ["risk", "band", "flags"]
    whole, few = (listed(each, saved).set_index("id") for each in (frame, frame.iloc[rows]))
    pd.testing.assert_frame_equal(few[columns], whole.loc[few.index, columns], check_exact=True)


def test_an_unseen_category_is_flagged_and_every_row_comes_back():
    frame = ward()
    frame.loc[2, "sex"] = "Other"
    table = listed(frame).set_index("row")
    assert sorted(table.index) == list(range(1, 31))
    assert "Unseen value, imputed: sex" in table.loc[3, "flags"]
    assert table["flags"].str.contains("Unseen").sum() == 1


def test_a_sex_of_unknown_is_flagged():
    frame = ward()
    frame.loc[2, "sex"] = "Unknown"
    table = listed(frame).set_index("row")
    assert list(table.index[table["flags"].str.contains("imputed: sex")]) == [3]
    assert table["risk"].notna().all()


def test_each_kind_of_doubtful_value_has_its_own_flag():
    frame = ward().astype({"creatinine": object})
    frame.loc[0, FINDINGS] = [patients()["age"].max() + 2, "M", np.nan, "haemolysed", 37.5, 93]
    first = listed(frame).set_index("row").loc[1]
    assert (
        first["flags"]
        == "Out of range: age. Unreadable, imputed: creatinine. Missing, imputed: crp"
    )
    assert first["band"] != "assess by hand"


@pytest.mark.parametrize("model", ["logistic", "recommended"])
@pytest.mark.parametrize("kept", FINDINGS)
def test_a_nearly_blank_row_comes_first_with_no_risk(model, kept):
    frame = ward()
    frame.loc[7, [name for name in FINDINGS if name != kept]] = np.nan
    first = listed(frame, saved_model(model)).iloc[0]
    assert (first["row"], first["band"]) == (8, "assess by hand")
    assert first["flags"].startswith("Not enough data: assess by hand")
    assert np.isnan(first["risk"])


def test_too_little_is_judged_by_what_the_model_relies_on():
    def frame_of(count, seed):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(count, 6)).round(3), columns=list("abcdef"))
        return frame.assign(y=(5 * frame["a"] + random.normal(size=count)).round(3))

    frame = frame_of(10, 1)
    frame.loc[0, "a"] = frame.loc[1, list("bcde")] = np.nan
    triage = ranked(frame, saved_from(frame_of(300, 0), CohortChoices("y")))
    assert list(triage.band == BY_HAND) == [True] + [False] * 9


def test_gaps_that_the_cohort_usually_had_are_not_too_little():
    def sparse(frame):
        rare = ["crp", "creatinine", "temperature", "saturation"]
        frame.loc[frame.index % 5 > 0, rare] = np.nan
        return frame

    assert ranked(sparse(ward())).counts[BY_HAND] == 24
    usual = saved_from(sparse(patients(600)), CHOICES["binary"])
    assert ranked(sparse(ward()), usual).counts[BY_HAND] == 0


@pytest.mark.parametrize(
    ("column", "value", "flag"),
    [
        ("creatinine", 88.4, "another unit"),
        ("temperature", 99, "another unit"),
        ("saturation", 0.95, "another unit"),
        ("saturation", 40, "Far out of range: saturation"),
    ],
)
def test_in_a_short_file_a_value_far_outside_goes_to_be_assessed_by_hand(column, value, flag):
    frame = ward(2)
    frame.loc[1, column] = value
    table = listed(frame)
    assert list(table["row"]) == [2, 1]
    assert list(table["risk"].isna()) == [True, False]
    assert flag in table["flags"][0]


@pytest.mark.parametrize(
    ("column", "value", "read_as"),
    [
        ("temperature", 99.5, 37.5),
        ("age", -999, np.nan),
        ("crp", 1e300, np.nan),
        ("crp", -1, np.nan),
    ],
)
def test_an_impossible_value_is_converted_or_missing_and_the_list_says_so(column, value, read_as):
    frame, clean = ward(3), ward(3)
    frame.loc[1, column], clean.loc[1, column] = value, read_as
    assert listed(frame)["risk"].equals(listed(clean)["risk"])
    assert f"in {column} (1 value" in " ".join(ranked(frame).notes())


def test_ordinary_values_in_an_impossible_combination_are_unlike_anyone():
    random = np.random.default_rng(0)
    size = random.normal(size=(400, 1))
    frame = pd.DataFrame(
        (size + 0.1 * random.normal(size=(400, 6))).round(3), columns=list("abcdef")
    )
    saved = saved_from(frame.assign(y=size[:, 0] + random.normal(size=400)), CohortChoices("y"))
    two = pd.DataFrame([[1.8] * 6, [1.8, -1.8] * 3], columns=list("abcdef"))
    assert list(ranked(two, saved).band == BY_HAND) == [False, True]


def test_ordinary_patients_are_seldom_refused():
    assert ranked(ward(3000)).counts[BY_HAND] < 15


def test_a_capacity_fills_the_beds_without_counting_those_to_assess_by_hand():
    frame = ward()
    frame.loc[0, FINDINGS[1:]] = np.nan
    triage = ranked(frame, rule=BandRule(capacity=6))
    assert list(triage.band[triage.order][:7]) == [BY_HAND] + [HIGH] * 6
    assert triage.counts[HIGH] == 6
    assert ranked(frame, rule=BandRule(capacity=99)).counts[HIGH] == 29


def test_a_patient_with_many_rows_takes_one_bed():
    first_six = ward()["id"][ranked(ward()).order[:6]]
    table = listed(ward().loc[[*range(30), *[first_six.index[0]] * 7]], rule=BandRule(capacity=6))
    assert set(table["id"][table["band"] == "high"]) == set(first_six)


def test_a_continuous_outcome_has_an_interval_and_either_end_can_be_urgent():
    saved = saved_model(kind="continuous")
    table = listed(ward(), saved)
    assert list(table.columns[:4]) == ["row", "prediction", "band", "flags"]
    assert np.allclose(table["interval_high"] - table["prediction"], saved.interval.half_width)
    turned = listed(ward(), saved, rule=BandRule(lowest_first=True))
    assert list(turned["row"]) == list(table["row"][::-1])
    swapped = {"high": "low", "medium": "medium", "low": "high"}
    assert list(turned["band"]) == [swapped[band] for band in table["band"][::-1]]


def test_the_files_own_cells_and_clashing_headings_are_kept():
    frame = ward(3).assign(id=["007", "07", "7"], crp=["<9.5", "12.50", "n/a"])
    frame = frame.assign(risk="theirs", Band="B", **{"risk (file)": "earlier"})
    table = listed(frame).sort_values("row")
    assert list(table["id"]) == ["007", "07", "7"]
    assert list(table["crp"]) == ["<9.5", "12.50", "n/a"]
    assert list(table.columns[11:14]) == ["risk (file) (file)", "Band (file)", "risk (file)"]
    assert table["risk"].between(0, 1).all()


def twice(frame):
    """Each patient again, after everyone else, with a higher CRP."""
    return pd.concat([frame, frame.assign(crp=(frame["crp"].fillna(9) * 2).round(1))])


def by_first_value():
    return saved_from(twice(patients()), replace(CHOICES["binary"], reduction="first"))


def test_every_row_of_a_reduced_patient_comes_back_and_says_that_it_shares_an_answer():
    saved, once = by_first_value(), ward(5).fillna(30)
    frame = twice(once).iloc[:9]
    table, alone = (listed(each, saved) for each in (frame, once))
    assert list(table["row"]) == [row for n in alone["row"] for row in (n, n + 5) if row < 10]
    assert list(table["crp"].astype(float)) == list(frame["crp"].iloc[table["row"] - 1])
    assert list(table["risk"]) == list(alone.set_index("id")["risk"][table["id"]])
    shared = table["flags"].str.endswith("patient's 2 rows, from each column's first value")
    assert list(shared) == list(table["row"] != 5)
    assert list(table["id"][table["patient_line"] == 1]) == list(alone["id"])


def test_a_row_whose_identifier_was_written_only_above_it_is_still_named():
    def written_once(frame):
        frame = twice(frame).sort_index(kind="stable")
        return frame.assign(id=frame["id"].mask(frame["id"].duplicated()))

    saved = saved_from(written_once(patients()), replace(CHOICES["binary"], reduction="rows"))
    table = listed(written_once(ward(5)), saved).sort_values("row")
    assert list(table["id"][1::2]) == [""] * 5
    assert list(table["patient_label"]) == list(ward(5)["id"].repeat(2))


def test_one_line_per_patient_holds_the_values_that_were_used():
    frame = ward(5)
    frame.loc[1, "crp"] = np.nan
    triage = ranked(twice(frame), by_first_value())
    table = export.list_table(triage, per_patient=True).sort_values("row")
    assert list(table["row"]) == [1, 2, 3, 4, 5]
    assert list(table["crp"].astype(float)) == list(frame["crp"].fillna(18))
    assert any("10 rows became 5 patients" in note for note in triage.notes())


def test_hostile_text_stays_text_in_every_export():
    names = {"crp": "![x](y)", "age": "=HYPERLINK(1)", "sex": "<b>"}
    saved = saved_from(patients().rename(columns=names), CHOICES["binary"])
    frame = ward(2).rename(columns=names).assign(id=["=1+1", "<script>alert(1)</script>"])
    frame.loc[0, "<b>"] = np.nan
    triage = ranked(frame, saved)
    table = export.list_table(triage, with_reasons=True)

    cells = pd.read_csv(io.BytesIO(to_csv(table)), header=None, dtype=str).stack().dropna()
    assert "'=1+1" in set(cells)
    assert not cells.str.startswith("=").any()
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(table))).active
    kinds = {cell.value: cell.data_type for row in sheet.iter_rows() for cell in row}
    assert kinds["=1+1"] == "s"
    assert "f" not in kinds.values()
    page = handover_sheet(triage)
    assert "&lt;script&gt;" in page
    assert "imputed: &lt;b&gt;" in page
    assert "<script" not in page
    assert "<b>" not in page


def test_a_long_handover_sheet_keeps_the_most_urgent_and_says_what_it_leaves_out():
    frame = ward(2 * MOST_LINES + 30)
    frame.loc[: MOST_LINES + 9, FINDINGS[1:]] = np.nan
    triage = ranked(frame)
    page = handover_sheet(triage)
    assert frame["id"][triage.order[triage.counts[BY_HAND]]] in page
    assert "30 more are not on this sheet" in page


def test_a_filled_in_template_is_ranked():
    columns = list(export.template(saved_model()).columns)
    assert columns == ["id", *FINDINGS]
    assert admitted(ward()[columns]).is_ready


def test_a_patient_is_found_by_identifier_within_a_band():
    triage = ranked(ward())
    assert list(triage.matching(None, " p1-0012")) == [12]
    assert list(triage.matching(HIGH, "")) == list(triage.order[: triage.counts[HIGH]])

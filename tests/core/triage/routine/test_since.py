"""Through Python and the command, on a simulated ward."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests.wards import FINDINGS, patients, saved_model, ward
from wardlight import cli
from wardlight.api.model import Model
from wardlight.core.errors import WardlightError
from wardlight.core.storage import model_file
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage.routine.bedside import by_place

SICKER = {"crp": 150.0, "saturation": 88.0}


@cache
def model():
    return Model(saved_model())


def next_day(yesterday):
    """The first two have gone, two are new, and the mildest of the rest is much worse."""
    today = pd.concat([ward().iloc[2:], ward(2, seed=7)]).set_index("id")
    mildest = yesterday["id"][yesterday.index >= 2].iloc[-1]
    today.loc[mildest, list(SICKER)] = list(SICKER.values())
    return today.reset_index().sample(frac=1, random_state=0), mildest


def test_who_is_new_gone_and_rising_and_why():
    yesterday = model().triage(ward())
    today, mildest = next_day(yesterday)
    listed = model().triage(today, since=yesterday, explain=True)
    assert sorted(listed.attrs["gone"]) == ["P1-0000", "P1-0001"]
    listed = listed.set_index("id")
    before = yesterday.set_index("id")["risk"].reindex(listed.index)
    np.testing.assert_allclose(listed["previous_risk"], before)
    np.testing.assert_allclose(listed["change"], listed["risk"] - before, atol=1e-12)
    changed = listed["since"][listed["since"] != "steady"].to_dict()
    assert changed == {mildest: "rising", "P7-0000": "new", "P7-0001": "new"}
    moves = listed.loc[mildest, "moved_by"].split("; ")
    assert {each.split(":")[0] for each in moves} == set(SICKER)
    points = sum(float(each.rpartition("(")[2][:-1]) for each in moves)
    assert points == pytest.approx(100 * listed.loc[mildest, "change"], abs=0.11)


def test_several_lists_give_a_trend_in_order_of_their_dates():
    days = [ward().assign(saturation=value) for value in (97, 94, 91)]
    first, second = (model().triage(days[n], at=f"2025-03-0{n + 1}") for n in range(2))
    today = model().triage(days[2], since=[second, first, second])
    text = saved_model().outcome.type.scale.text
    assert today.loc[3, "trend"] == " → ".join(
        text(x.loc[3, "risk"]) for x in (first, second, today)
    )
    with pytest.raises(WardlightError, match="later than this list"):
        model().triage(days[0], since=second, at="2025-03-01")


def test_another_models_list_is_never_compared_unawares():
    theirs = Model(saved_model("svm")).triage(ward())
    with pytest.raises(WardlightError, match=r"another model.*any_model=True"):
        model().triage(ward(), since=theirs)
    listed = model().triage(ward(), since=theirs, any_model=True, explain=True)
    assert "Another model may have made" in " ".join(listed.attrs["notes"])
    assert (listed["moved_by"] == "").all()


def test_a_numbered_bed_labels_the_list_and_its_next_patient_is_new():
    beds = ward().drop(columns="id").assign(Bed=range(101, 131))
    yesterday = model().triage(beds)
    assert yesterday.loc[1, "patient_key"] == "102"
    beds.loc[1, "age"] += 9
    with pytest.raises(WardlightError, match=r"a newcomer could be taken.*id=.Bed"):
        model().triage(beds, since=yesterday)
    listed = model().triage(beds, since=yesterday, id="Bed")
    assert "known only by Bed, age and sex" in " ".join(listed.attrs["notes"])
    assert (listed.loc[1, "since"], listed.attrs["gone"]) == ("new", ["102"])
    assert listed["previous_risk"].count() == 29
    with pytest.raises(WardlightError, match="never matched by their place"):
        model().triage(beds.drop(columns="Bed"), since=yesterday)


def test_a_newcomer_of_the_same_age_and_sex_is_known_by_their_admission():
    beds = ward().drop(columns="id").assign(Bed=range(101, 131), Admitted="2025-03-01")
    yesterday = model().triage(beds)
    beds.loc[1, "Admitted"] = "2025-03-04"
    listed = model().triage(beds, since=yesterday)
    assert listed["since"][listed["since"] != "steady"].to_dict() == {1: "new"}


def test_a_list_whose_identifiers_cannot_match_does_not_make_everyone_new():
    today = ward().assign(id=[str(400123456000 + n) for n in range(30)], Bed=range(30))
    cut_short = model().triage(today).assign(id="4.00123E+11", patient_key="4.00123E+11")
    with pytest.raises(WardlightError, match="has cut id short"):
        model().triage(today, since=cut_short)
    with pytest.raises(WardlightError, match="by Bed, and today's list by id"):
        model().triage(today, since=model().triage(today.drop(columns="id")))
    notes = model().triage(today, since=model().triage(ward())).attrs["notes"]
    assert "Nobody of today's is on the earlier list" in " ".join(notes)


def test_two_wards_lists_of_one_day_do_not_make_one_wards_patients_new():
    lists = [model().triage(part, at="2025-03-01") for part in (ward()[:15], ward()[15:])]
    with pytest.raises(WardlightError, match="each ward's file with its own lists"):
        model().triage(ward(), since=lists)


def test_an_identifier_that_starts_like_a_formula_comes_back_as_it_was(tmp_path):
    frame = ward().assign(id=["-A1", "=B2", *ward()["id"][2:]])
    (tmp_path / "list.csv").write_bytes(to_csv(model().triage(frame)))
    listed = model().triage(frame[1:], since=tmp_path / "list.csv")
    assert (set(listed["since"]), listed.attrs["gone"]) == ({"steady"}, ["-A1"])


def test_an_added_patients_identifier_goes_under_the_chosen_column():
    listed = model().triage(ward().assign(Bed=range(30)), id="Bed", add="77")
    (line,) = listed[listed["patient_key"] == "77"].to_dict("records")
    assert str(line["Bed"]) == "77"
    assert "77" not in str(line["id"])


def test_a_typed_number_is_not_carried_to_a_model_in_another_unit():
    inputs = saved_model().schema.inputs
    (place,) = (n for n, each in enumerate(inputs) if each.name == "creatinine")
    typed = {inputs[place].label: 2.5}
    assert by_place(inputs, typed) == {place: 2.5}
    assert by_place((replace(inputs[place], unit="µmol/L"),), typed) == {}


KINDS = {
    "continuous": ({"outcome": "days", "worse": "low"}, "prediction"),
    "ordered": ({"outcome": "grade", "level": ["mild", "moderate", "severe"]}, "urgency"),
    "classes": ({"outcome": "grade", "classes": True, "urgent": "severe"}, "risk"),
    "time to event": (
        {"outcome": "status", "event": "Died", "follow_up": "days", "horizon": 12},
        "risk",
    ),
    "derived": ({"outcome": "status", "event": "Died", "derive": "ratio=crp / creatinine"}, "risk"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_typing_equals_a_mended_file_and_compares_for_every_kind(kind):
    options, noun = KINDS[kind]
    cohort = patients().assign(
        grade=lambda f: pd.qcut(f["days"], 3, ["mild", "moderate", "severe"]).astype(str)
    )
    cohort["days"] = (30 - cohort["days"]).round(2)  # so that the sickest have the fewest
    kept = ["id", *FINDINGS, options["outcome"], *["days"] * ("follow_up" in options)]
    name = {"continuous": "linear", "time to event": "cox"}.get(kind, "logistic")
    fitted = wardlight.Analysis(cohort[kept], folds=3, **options).fit(name)
    newcomer = ward(1, seed=9).iloc[0]
    mended = pd.concat([ward(), ward(1, seed=9)], ignore_index=True)
    mended.loc[4, [*SICKER, "sex"]] = [*SICKER.values(), "F"]
    typed = fitted.triage(
        ward(),
        add=newcomer["id"],
        enter={
            "P1-0004": SICKER | {"sex": "f"},
            newcomer["id"]: newcomer[FINDINGS].dropna().to_dict(),
        },
        since=fitted.triage(ward()),
        explain=True,
    )
    whole = fitted.triage(mended, explain=True)
    same = ["id", noun, "band", "flags", "finding_1", *whole.filter(like="used_")]
    pd.testing.assert_frame_equal(
        typed[same].reset_index(drop=True), whole[same].reset_index(drop=True), check_dtype=False
    )
    typed = typed.set_index("id")
    assert "crp: 150" in typed.loc["P1-0004", "typed_in"]
    assert "→" in typed.loc["P1-0004", "moved_by"]
    assert typed.loc["P1-0004", "since"] == "rising"
    assert typed["since"].value_counts()[["steady", "new"]].tolist() == [29, 1]
    assert typed[f"previous_{noun}"].count() == 30


def test_a_typed_value_is_checked_as_a_files_is_even_in_a_column_left_out():
    frame = ward().drop(columns="saturation")
    enter = {"P1-0003": {"saturation": 940}, "P1-0004": {"saturation": 88}}
    listed = model().triage(frame, leave_out="saturation", enter=enter)
    assert "Impossible, so taken as missing: saturation 940" in listed.loc[3, "flags"]
    assert listed["used_saturation"].dropna().to_dict() == {4: 88}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"enter": "P1-0003=crp:1,5"}, "plain number"),
        ({"enter": "P1-0003=sex:X"}, "one of F, M"),
        ({"enter": "P1-0003=status:Died"}, "not one of the findings"),
        ({"enter": "P9=crp:1"}, "Nobody on the list"),
        ({"add": "p1-0003"}, "on the list already"),
        ({"overrule": "P1-0003=high: "}, "Give a reason"),
        ({"overrule": "P1-0003=urgent:why"}, "high, medium or low"),
        ({"label": "Bed"}, "no column named"),
        ({"at": "3/4/2025"}, "such as 2025-03-31T08:00"),
    ],
)
def test_bad_entries_are_refused(options, said):
    with pytest.raises(WardlightError, match=said):
        model().triage(ward(), **options)


def test_the_command_writes_the_list_the_sheet_and_the_changes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model_file.write("m.wardlight", saved_model())
    yesterday = model().triage(ward())
    yesterday.to_csv("yesterday.csv", index=False)
    today, mildest = next_day(yesterday)
    today.assign(Bed=range(30), Ward=["A", "<b>"] * 15).to_csv("today.csv", index=False)
    command = "triage m.wardlight today.csv --since yesterday.csv --out"
    assert cli.main(f"{command} yesterday.csv".split()) == 2
    more = "--handover sheet.html --changes changes.csv --label Bed --label id --group ward"
    overrule = ["--overrule", f"{mildest}=low:seen at 08:00", "--enter", "P7-0000=crp:9"]
    assert cli.main([*f"{command} list.csv {more}".split(), *overrule]) == 0
    said = capsys.readouterr().err
    assert "1 rising, 1 in another band, 2 new, 2 gone" in said
    assert "P1-" not in said
    line = pd.read_csv("list.csv").set_index("id").loc[mildest]
    assert (line["band"], line["overruled_because"]) == ("low", "seen at 08:00")
    assert line["model_band"] != "low"
    assert pd.read_csv("changes.csv")["since"].tolist() == ["rising", "new", "new", "gone", "gone"]
    sheet = (tmp_path / "sheet.html").read_text("utf-8")
    assert sheet.index("Rising") < sheet.index("<table>")
    assert sheet.count('<tr class="group">') == 2
    for text in ("Ward: &lt;b&gt;", "Bed 0 · P", "Typed in: crp: 9", "Overruled: seen at 08:00"):
        assert text in sheet


def test_a_blank_column_and_a_patient_listed_twice_are_pointed_out():
    frame = pd.concat([ward(), ward().iloc[:1]]).assign(crp=np.nan)
    notes = " ".join(model().triage(frame).attrs["notes"])
    assert "Nobody has a result for crp" in notes
    assert "2 lines share an identifier" in notes

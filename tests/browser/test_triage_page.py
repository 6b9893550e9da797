import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from tests.browser.driver import (
    answer,
    choose,
    click,
    download,
    go_to,
    keyed,
    settle,
    upload,
)
from tests.wards import FINDINGS, as_csv, patients, ranked, saved_model, ward
from wardlight import cli
from wardlight.core.storage import model_file
from wardlight.data.examples import TONGJI_MARKERS


def written(path, frame):
    path.write_bytes(as_csv(frame))
    return path


def open_model(visit, tmp_path, saved):
    model_file.write(tmp_path / "model.wardlight", saved)
    page = visit("triage")
    upload(page, "model_file", tmp_path / "model.wardlight")
    return page


def identifiers(page):
    return keyed(page, "triage_rows").get_by_role("button").all_inner_texts()


def type_into(page, key, text):
    field = keyed(page, key).locator("input")
    field.fill(text)
    field.press("Enter")
    settle(page)


def test_a_saved_tongji_model_ranks_the_later_patients_in_a_fresh_browser(visit, cohorts, tmp_path):
    model, later = (
        tmp_path / "tongji.wardlight",
        cohorts / "time_series_test_110_preprocess_en.xlsx",
    )
    train = ["train", str(cohorts / "time_series_375_prerpocess_en.xlsx"), "--save", str(model)]
    train += ["--outcome", "outcome", "--event", "1", "--patient", "PATIENT_ID"]
    assert cli.main([*train, *(f"--only={name}" for name in TONGJI_MARKERS)]) == 0

    page = visit("triage")
    upload(page, "model_file", model)
    expect(keyed(page, "in_use")).to_contain_text("from 375 patients")
    upload(page, "ward_file", later)
    expect(keyed(page, "triage_headline")).to_contain_text("Of 110 patients")
    expect(page.get_by_text("757 rows became 110 patients")).to_be_visible()
    expect(keyed(page, "triage_rows").get_by_role("button").nth(5)).to_be_in_viewport()

    listed = pd.read_csv(download(page, "list_csv"))
    each = listed[listed["patient_line"] == 1]
    assert identifiers(page) == [str(name) for name in each["PATIENT_ID"][:50]]
    assert (len(listed), len(each), each["outcome"].sum()) == (757, 110, 13)
    assert roc_auc_score(each["outcome"], each["risk"]) > 0.9
    out = tmp_path / "list.csv"
    triage = ["triage", str(model), str(later), "--out", str(out), "--explain"]
    assert cli.main([*triage, "--at", listed["listed_at"][0]]) == 0
    pd.testing.assert_frame_equal(listed, pd.read_csv(out))


def test_a_renamed_column_and_another_unit_are_settled_before_any_list(visit, tmp_path):
    page = open_model(visit, tmp_path, saved_model())
    frame = ward()
    frame["creatinine"] *= 88.4
    frame.loc[3, FINDINGS[1:]] = np.nan
    frame = frame.rename(columns={"crp": "CRP max"})
    upload(page, "ward_file", written(tmp_path / "ward.csv", frame))
    expect(page.get_by_text("lacks crp")).to_be_visible()
    assert list(pd.read_csv(download(page, "template")).columns) == ["id", *FINDINGS]
    click(page, "Use the matches")
    expect(page.get_by_text("creatinine looks as if it is in µmol/L")).to_be_visible()
    assert not identifiers(page)
    keyed(page, "shift_0").get_by_role("button", name="It is in µmol/L").click()
    settle(page)
    by_risk = ward()["id"][ranked(ward()).order]
    assert identifiers(page) == ["P1-0003", *by_risk.drop(3)]

    click(page, "Set the bands")
    keyed(page, "band_way").get_by_text("Capacity").click()
    expect(keyed(page, "triage_headline")).to_contain_text("6 are high priority")
    page.keyboard.press("Escape")

    # The conversion was for that file alone.
    upload(page, "ward_file", written(tmp_path / "next.csv", ward()))
    assert identifiers(page) == list(by_risk)


def test_a_stated_unit_is_converted_and_any_other_column_can_be(visit, tmp_path):
    page, frame = open_model(visit, tmp_path, saved_model()), ward(5)
    frame = frame.assign(creatinine=frame["creatinine"] * 88.4, age=frame["age"] / 1.25)
    frame.loc[0, "saturation"] = 970
    frame = frame.rename(columns={"creatinine": "Serum creat (umol/L)"})
    upload(page, "ward_file", written(tmp_path / "ward.csv", frame))
    expect(page.get_by_text("creatinine was converted from µmol/L to mg/dL")).to_be_visible()
    expect(page.get_by_text("taken as missing: saturation 970")).to_be_visible()

    click(page, "Today's file", "tab")
    keyed(page, "triage_column_to_convert").locator("input").click()
    click(page, "age", "option")
    box = page.get_by_role("combobox", name="Its unit here")
    box.fill("x1.25")
    box.press("Enter")
    settle(page)
    page.get_by_role("button", name="Convert", exact=True).click()
    expect(page.get_by_text("age was converted (x1.25)")).to_be_visible()
    click(page, "One patient", "tab")
    expect(keyed(page, "fields").get_by_text("creatinine (mg/dL)")).to_be_visible()


def test_a_long_list_is_paged_searched_and_explained_on_request(visit, tmp_path):
    page, frame = open_model(visit, tmp_path, saved_model()), ward(260)
    upload(page, "ward_file", written(tmp_path / "ward.csv", frame))
    page.get_by_role("button", name="Next page").click()
    settle(page)
    assert identifiers(page) == list(frame["id"][ranked(frame).order[50:100]])
    type_into(page, "triage_search", "0123")
    assert identifiers(page) == ["P1-0123"]
    assert "finding_1" not in pd.read_csv(download(page, "list_csv"))
    click(page, "Add the three findings")
    listed = pd.read_csv(download(page, "list_csv"))
    assert len(listed) == 260
    assert listed["finding_1"].notna().equals(listed["risk"].notna())


def test_one_patient_picked_changed_and_typed_in(visit, tmp_path):
    saved = saved_model()
    page = open_model(visit, tmp_path, saved)
    upload(page, "ward_file", written(tmp_path / "ward.csv", ward()))
    values, result = ranked(ward()).ward.X[5].copy(), keyed(page, "patient_result")

    def expect_risk_of(values):
        expect(result).to_contain_text(f"about {100 * saved.model.predict(values[None])[0]:.0f} ")

    click(page, "P1-0005")
    expect_risk_of(values)
    expect(keyed(page, "waterfall")).to_contain_text("A typical patient")
    type_into(page, "value_5", "86")
    values[5] = 86
    expect_risk_of(values)

    choose(page, "patient_in_view", "Type in a new patient")
    type_into(page, "value_0", "70")
    expect(result).to_contain_text("Not enough data")
    for place, text in {3: "1.2", 4: "38", 5: "90"}.items():
        type_into(page, f"value_{place}", text)
    expect_risk_of(np.array([70, np.nan, np.nan, 1.2, 38, 90]))
    expect(result).to_contain_text("would most change the answer is crp")


def test_a_model_saved_from_the_page_restores_its_settings_beside_its_cohort(visit, tmp_path):
    cohort = written(tmp_path / "cohort.csv", patients().drop(columns="days"))
    page = visit("cohort")
    upload(page, "cohort_file", cohort)
    answer(page, "status", "Died")
    go_to(page, "Model")
    choose(page, "model", "General regression")
    metrics = keyed(page, "metrics").inner_text()
    go_to(page, "Triage")
    expect(page.get_by_role("button", name="Save the model").first).to_be_disabled()
    page.get_by_text("Include the patients' rows").click()
    settle(page)
    model = tmp_path / "model.wardlight"
    model.write_bytes(download(page, "save_model").read_bytes())

    page = visit("triage")
    (tmp_path / "cut.wardlight").write_bytes(model.read_bytes()[:-99])
    upload(page, "model_file", tmp_path / "cut.wardlight")
    expect(page.get_by_text("damaged or incomplete")).to_be_visible()
    upload(page, "model_file", model)
    click(page, "Model card", "tab")
    expect(keyed(page, "model_card")).to_contain_text("240 patients of cohort.csv")
    page.get_by_text("For whoever made this model").click()
    upload(page, "origin_file", cohort)
    go_to(page, "Model")
    assert keyed(page, "metrics").inner_text() == metrics


def test_one_patient_keeps_the_warning_and_the_figures_size_and_the_ward_can_be_closed(visit):
    page = visit("triage")
    click(page, "Try the example's new patients")
    keyed(page, "triage_rows").get_by_role("button").nth(3).click()
    expect(keyed(page, "patient_result")).to_contain_text("Too few patients to trust this")
    for width in (800, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        settle(page)
    assert keyed(page, "hundred_figures").locator(".shapelayer").last.bounding_box()["width"] > 180
    click(page, "simulated_ward.csv is open. Close it")
    expect(page.get_by_text("Upload today's patients above")).to_be_visible()

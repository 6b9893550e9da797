from playwright.sync_api import expect

from tests import wards
from tests.browser.driver import choose, click, confirm, go_to, keyed, predict, upload
from tests.core.outcomes.kinds import patients


def test_from_a_column_of_names_to_the_list(visit, tmp_path):
    frame = patients(150)[[*wards.FINDINGS, "diagnosis"]]
    frame.loc[frame.index[frame["diagnosis"] == "cold"][:6], "diagnosis"] = "flu"
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    frame[:12].drop(columns="diagnosis").to_csv(tmp_path / "ward.csv", index=False)
    page = visit("cohort")
    upload(page, "cohort_file", tmp_path / "cohort.csv")
    predict(page, "diagnosis")
    click(page, "Predict them all, as classes")
    choose(page, "urgent", "sepsis")
    click(page, "Merging it with “cold”")
    expect(keyed(page, "cohort_summary")).to_contain_text("had “cold or flu”")
    confirm(page)

    go_to(page, "Triage")
    upload(page, "ward_file", tmp_path / "ward.csv")
    expect(page.locator(".triage-line .chances").first).to_contain_text("sepsis: ")
    assert page.locator(".triage-line.heading").first.bounding_box()["height"] < 30

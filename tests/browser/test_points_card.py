from playwright.sync_api import expect

from tests import wards
from tests.browser.driver import answer, choose, click, download, go_to, keyed, nudge, upload


def test_from_the_card_to_a_patients_points(visit, tmp_path):
    wards.patients().drop(columns="days").to_csv(tmp_path / "cohort.csv", index=False)
    wards.ward().to_csv(tmp_path / "ward.csv", index=False)
    page = visit("cohort")
    upload(page, "cohort_file", tmp_path / "cohort.csv")
    answer(page, "status", "Died")
    go_to(page, "Model")
    choose(page, "model", "Points card")
    click(page, "The model", role="tab")
    nudge(page, "points_items", -9)
    expect(page.get_by_text("Add up the points for 1 finding.")).to_be_visible()
    expect(page.get_by_text("Simplicity costs").first).to_be_visible()
    printed = download(page, "the_model_print").read_text()
    assert "Add up the points for 1 finding." in printed
    assert "It learnt from 240 patients" in printed

    go_to(page, "Triage")
    upload(page, "ward_file", tmp_path / "ward.csv")
    click(page, "One patient", role="tab")
    expect(keyed(page, "patient_result")).to_contain_text("Total")

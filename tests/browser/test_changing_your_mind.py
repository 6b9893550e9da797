import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    choose,
    click,
    confirm,
    download,
    go_to,
    keyed,
    predict,
    settle,
    upload,
)
from tests.browser.test_triage_page import open_model, written
from tests.wards import patients, saved_model, ward

# As with a busy server, which takes a while to start on a change.
SLOW_LINE = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), 1500); };
}"""


@pytest.mark.parametrize(
    ("way", "key", "text", "high"),
    [("Capacity", "band_capacity", "3", 3), ("Thresholds", "band_high", "100", 0)],
)
def test_a_download_clicked_straight_after_typing_is_what_the_page_then_shows(
    visit, tmp_path, way, key, text, high
):
    page = open_model(visit, tmp_path, saved_model())
    upload(page, "ward_file", written(tmp_path / "ward.csv", ward()))
    click(page, "Set the bands")
    keyed(page, "band_way").get_by_text(way).click()
    settle(page)
    page.evaluate(SLOW_LINE)
    keyed(page, key).locator("input").fill(text)
    listed = pd.read_csv(download(page, "list_csv"))
    assert (listed["band"].str.lower() == "high").sum() == high
    expect(keyed(page, "only_band_1")).to_contain_text(f"High: {high}")


def test_a_file_that_is_no_model_leaves_the_open_one(visit, tmp_path):
    page = open_model(visit, tmp_path, saved_model())
    upload(page, "model_file", written(tmp_path / "ward.csv", ward()))
    click(page, "Go on with the model in use")
    expect(keyed(page, "in_use")).to_contain_text("model.wardlight")
    click(page, "model.wardlight is open. Close it")
    expect(keyed(page, "in_use")).to_contain_text("Simulated")


def test_codes_add_up_every_error_has_a_way_out_and_another_cohort_can_be_closed(visit, tmp_path):
    page = visit("cohort")
    upload(page, "cohort_file", written(tmp_path / "cohort.csv", patients(80)))
    predict(page, "days")
    choose(page, "outcome_kind", "An event")
    choose(page, "outcome_kind", "Continuous")
    click(page, "ignoring the follow-up")
    page.get_by_text("Higher is worse").click()
    settle(page)
    click(page, "How the file was read", "tab")

    def pick(label, option):
        box = page.get_by_role("combobox", name=label)
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        settle(page)
        box.click()
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")

    def correct(column, fill):
        click(page, "Correct it", "tab")
        pick("Some columns", column)
        fill()
        click(page, "Apply to these columns")

    for code in ("-1", "-2"):
        box = page.get_by_role("textbox", name="Codes for missing").last
        correct("age", lambda box=box, code=code: box.fill(code))
    expect(page.get_by_text("in force: age (-1; -2)")).to_have_count(1)

    correct("days", lambda: pick("Read as", "category"))
    expect(page.get_by_text("days does not hold numbers")).to_be_visible()
    expect(keyed(page, "outcome_kind").locator("input")).to_be_enabled()
    click(page, "Go back to the last choices that worked")
    expect(keyed(page, "cohort_summary")).to_contain_text("days runs from")
    confirm(page)

    go_to(page, "Model")
    click(page, "Another cohort", "tab")
    upload(page, "external_file", written(tmp_path / "other.csv", patients(60, seed=2)))
    expect(keyed(page, "external_verdict")).to_be_visible()
    click(page, "Figures", "tab")
    click(page, "Another cohort", "tab")
    click(page, "other.csv is open. Close it")
    go_to(page, "Report")
    assert "other.csv" not in download(page, "report").read_text(encoding="utf-8")

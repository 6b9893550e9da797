import re

from playwright.sync_api import expect

from tests.browser.driver import (
    answer,
    choose,
    click,
    go_to,
    keyed,
    settle,
    upload,
)
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort


def test_pin_run_add_a_rival_and_open_a_row(visit, tmp_path):
    path = tmp_path / "simulated.csv"
    simulated_cohort(60).iloc[:, [*range(7), -1]].to_csv(path, index=False)
    page = visit("cohort")
    upload(page, "cohort_file", path)
    answer(page, OUTCOME, EVENT)
    go_to(page, "Model")
    choose(page, "model", "General regression")
    click(page, "Pin for Compare")
    go_to(page, "Compare")
    click(page, "Validation and features")
    folds = keyed(page, "folds").locator("input")
    folds.fill("3")
    folds.press("Enter")
    page.keyboard.press("Escape")
    click(page, "Run 20 models")
    said = expect(keyed(page, "compare_answer"))
    said.to_contain_text("No clear winner")
    said.to_contain_text("The best of 20 tries")
    expect(keyed(page, "forest")).to_contain_text("Pinned: General regression")

    table = page.get_by_test_id("stDataFrame")
    table.evaluate("table => table.scrollIntoView({block: 'end'})")
    expect(table).to_contain_text("best")
    leaders_auroc, box = re.search(r"\d\.\d{3}", table.text_content())[0], table.bounding_box()
    page.mouse.click(box["x"] + 32, box["y"] + 47, delay=50)
    expect(keyed(page, "metrics")).to_contain_text(leaders_auroc)
    settle(page)

    choose(page, "model", "Logistic regression")
    go_to(page, "Compare")
    click(page, "Open the leader")
    expect(keyed(page, "metrics")).to_contain_text(leaders_auroc)

    go_to(page, "Compare")
    choose(page, "rival", "Age")
    choose(page, "rival", "Sex")
    said.to_contain_text("current practice (Age")
    said.to_contain_text("current practice (Sex")
    click(page, "ROC and decision curves", "tab")
    expect(keyed(page, "compare_decision")).to_contain_text("Current practice")
    click(page, "Confusion matrices", "tab")
    expect(keyed(page, "compared_19")).to_contain_text("false alarms")


def test_cancelling_keeps_the_finished_rows_and_a_sweep_adds_to_the_tries(visit):
    page = visit("compare")
    choose(page, "compare_source", "The paper's settings")
    page.get_by_role("button", name="Run 23 models").first.click()
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("Logistic regression")
    click(page, "Cancel")
    said = expect(keyed(page, "compare_answer"))
    said.to_contain_text(re.compile(r"Only \d+ of 23 models ran"))
    expect(page.get_by_role("button", name="more model").first).to_be_enabled()
    before = keyed(page, "compare_answer").text_content()
    click(page, "Sweep a setting", "tab")
    expect(page.get_by_text("Run the settings, to see")).to_be_visible()
    click(page, "Run 10 settings")
    expect(keyed(page, "sweep_brier")).to_contain_text("Its own training patients")
    said.not_to_have_text(before)
    go_to(page, "Report")
    expect(page.get_by_text(re.compile(r"incomplete. Only \d+ of 23 models ran"))).to_be_visible()

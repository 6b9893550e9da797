"""Bedside scores on the pages: a list with no model, a rival, and beside a model's risk."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import answer, choose, click, download, go_to, keyed, settle, upload
from tests.commands.test_score import simulated_ward


def test_a_score_from_a_list_of_its_own_to_a_rival(visit, tmp_path):
    def say(key):
        choose(page, f"{key}_oxygen", "Assume room air")
        choose(page, f"{key}_avpu_code_0", "alert")
        choose(page, f"{key}_avpu_code_1", "voice")

    path = tmp_path / "simulated.csv"
    simulated_ward().to_csv(path, index=False)
    page = visit("triage")
    choose(page, "triage_score", "NEWS2")
    upload(page, "ward_file", path)
    expect(
        page.get_by_text("NEWS2 needs supplemental oxygen").or_(page.get_by_text("Say what each"))
    ).to_be_visible()
    say("ward_score")
    expect(keyed(page, "triage_headline")).to_contain_text("NEWS2 (assuming room air)")
    alone = pd.read_csv(download(page, "list_csv")).set_index("row").sort_index()
    assert (alone.loc[alone["score"].isna(), "band"] != "low").all()

    go_to(page, "Cohort")
    upload(page, "cohort_file", path)
    answer(page, "died")
    go_to(page, "Compare")
    choose(page, "rival_score", "NEWS2")
    say("cohort_score")
    click(page, "Add NEWS2")
    expect(keyed(page, "rival")).to_contain_text("NEWS2")
    expect(page.get_by_text("given 7 columns")).to_be_visible()

    go_to(page, "Triage")
    page.get_by_text("Beside the model").click()
    settle(page)
    expect(page.locator(".triage-score").first).to_contain_text("NEWS2 (assuming room air): ")
    beside = pd.read_csv(download(page, "list_csv")).set_index("row").sort_index()
    pd.testing.assert_series_equal(beside["news2"], alone["score"], check_names=False)

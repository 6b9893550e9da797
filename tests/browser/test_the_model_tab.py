import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import choose, click, download, go_to, keyed, settle


def test_the_tab_follows_the_model_and_a_saved_card_has_it_too(visit):
    page = visit()
    click(page, "The model", "tab")
    choose(page, "model", "Logistic")
    expect(page.get_by_text("shrunken by a penalty")).to_be_visible()
    assert pd.read_csv(download(page, "the_model_csv"))["term"][0] == "Intercept"
    choose(page, "model", "Additive")
    keyed(page, "the_model").get_by_text("Nomogram").click()
    expect(page.get_by_text("A nomogram holds up to 20 findings")).to_be_visible()
    go_to(page, "Triage")
    click(page, "Model card", "tab")
    page.get_by_text("Show what the model is").click()
    settle(page)
    expect(page.get_by_text("one curve for each finding")).to_be_visible()

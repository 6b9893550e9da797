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


def test_the_longest_column_of_controls_fits_one_screen(visit):
    page = visit()
    choose(page, "model", "Tree ensemble")
    choose(page, "ensemble_method", "RobustBoost")
    for key in ("model", "threshold", "pin", "metrics", "confusion"):
        expect(keyed(page, key)).to_be_in_viewport(ratio=1)


def test_scaling_is_not_offered_to_a_model_that_chooses_its_own(visit):
    page = visit()
    for model, offered in (("Logistic regression", 1), ("Recommended", 0)):
        choose(page, "model", model)
        click(page, "Validation and features")
        expect(keyed(page, "selection")).to_be_in_viewport(ratio=1)
        expect(keyed(page, "scaling")).to_have_count(offered)
        page.keyboard.press("Escape")


def test_a_tablet_leaves_room_for_the_controls_and_the_confusion_matrix(visit):
    page = visit()
    page.set_viewport_size({"width": 768, "height": 1024})
    settle(page)
    for key in ("model", "confusion"):
        assert keyed(page, key).bounding_box()["width"] > 200
    expect(keyed(page, "in_use")).to_be_in_viewport()


def test_a_ward_with_few_of_the_columns_is_ranked_after_retraining_on_them(visit, cohorts):
    page = visit()
    go_to(page, "Cohort")
    upload(page, "cohort_file", cohorts / "time_series_375_prerpocess_en.xlsx")
    answer(page, "outcome")
    go_to(page, "Triage")
    upload(page, "ward_file", cohorts / "time_series_test_110_preprocess_en.xlsx")
    click(page, "Retrain on the 3 predictors")
    expect(keyed(page, "triage_headline")).to_contain_text("are high priority")
    go_to(page, "Cohort")
    expect(keyed(page, "cohort_summary")).to_contain_text("3 predictors")


def test_on_a_phone_the_welcome_comes_first(visit):
    page = visit(width=390, height=800)
    welcome, model, metrics = (
        keyed(page, k).bounding_box() for k in ("welcome", "model", "metrics")
    )
    assert welcome["y"] < model["y"] < metrics["y"]
    assert all(340 < box["width"] < 390 for box in (welcome, model, metrics))


def test_a_phones_menu_can_be_closed(visit):
    page = visit("learn", width=390, height=800)
    page.get_by_test_id("stExpandSidebarButton").click()
    expect(keyed(page, "save_and_open")).to_be_hidden()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    expect(keyed(page, "save_and_open")).to_be_visible()

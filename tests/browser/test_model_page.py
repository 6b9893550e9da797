import json
import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import (
    answer,
    choose,
    click,
    confirm,
    download,
    go_to,
    keyed,
    nudge,
    open_step,
    settle,
    upload,
)
from wardlight import cli
from wardlight.core.validation.metrics import METRICS


def shown_metrics(page):
    values = keyed(page, "metrics").get_by_test_id("stMetricValue").all_inner_texts()
    return [value.strip() for value in values]


def chart_text(page, key):
    return keyed(page, key).locator("text").all_text_contents()


def test_it_opens_evaluated_at_the_event_rate_and_fits_one_screen(visit):
    page = visit()
    expect(keyed(page, "in_use")).to_contain_text("Simulated")
    expect(keyed(page, "in_use")).to_contain_text("Logistic regression")
    expect(keyed(page, "threshold")).to_contain_text("event rate")
    assert len(shown_metrics(page)) == 5
    for key in ("threshold", "metrics", "confusion", "top_features", "verdict"):
        expect(keyed(page, key)).to_be_in_viewport(ratio=1)


def test_settings_and_results_survive_a_page_switch(visit):
    page = visit()
    choose(page, "model", "General regression")
    nudge(page, "grnn_spread", 9)
    nudge(page, "threshold", 5)
    before = shown_metrics(page), keyed(page, "in_use").inner_text()
    go_to(page, "Features")
    go_to(page, "Model")
    assert (shown_metrics(page), keyed(page, "in_use").inner_text()) == before
    click(page, "The model", "tab")
    page.get_by_text("Settings tried").click()
    expect(page.get_by_text("tries is partly lucky")).to_be_visible()


def test_a_threshold_moved_during_a_fit_shows_what_a_whole_redrawing_shows(visit):
    page = visit()

    def shown():
        return (
            shown_metrics(page),
            chart_text(page, "confusion"),
            keyed(page, "verdict").inner_text(),
        )

    choose(page, "model", "Neural network")
    before = shown()
    keyed(page, "mlp_hidden_units").locator("input").press("End")
    keyed(page, "threshold").locator("input").press("End")
    settle(page)
    nudge(page, "threshold", -1)
    moved = shown()
    expect(page.get_by_text("Confusion matrix at 98.0%")).to_be_visible()
    assert all(now != then for now, then in zip(moved, before, strict=True))
    go_to(page, "Features")
    go_to(page, "Model")
    assert shown() == moved


def test_a_slider_in_the_hand_stays_there_when_the_page_is_redrawn(visit):
    page = visit()
    thumb = keyed(page, "threshold").get_by_test_id("stSliderThumbValue")
    at = thumb.bounding_box()
    x, y = at["x"] + at["width"] / 2, at["y"] + at["height"] + 6
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 60, y, steps=3)
    expect(thumb).not_to_contain_text("event rate")
    held = thumb.inner_text()
    keyed(page, "pin").get_by_role("button").first.dispatch_event("click")
    expect(keyed(page, "pin")).to_contain_text("Pinned")
    settle(page)
    assert thumb.inner_text() == held
    page.mouse.up()
    expect(page.get_by_text(f"Confusion matrix at {held.rstrip('%')}.0%")).to_be_visible()


def test_a_click_that_crosses_a_presets_answer_leaves_slider_and_results_agreed(visit):
    page = visit()
    choose(page, "model", "Support vector machine")
    nudge(page, "svm_C", 2)
    click(page, "The paper's settings")
    # Both clicks are held back, so the second carries the slider's place from before the first.
    page.evaluate(
        """() => {
            const send = WebSocket.prototype.send;
            window.held = [];
            WebSocket.prototype.send = function (data) {
                held.push(send.bind(this, data.slice()));
                if (held.length === 2) WebSocket.prototype.send = send;
            };
        }"""
    )
    for count, key in enumerate(("preset_0", "pin"), 1):
        keyed(page, key).get_by_role("button").first.dispatch_event("click")
        page.wait_for_function(f"held.length === {count}")
    page.evaluate("held[0]()")
    expect(keyed(page, "in_use")).to_contain_text("Linear")
    settle(page)
    page.evaluate("held[1]()")
    page.wait_for_timeout(500)
    settle(page)
    shown = keyed(page, "svm_C").get_by_test_id("stSliderThumbValue").inner_text()
    assert re.search(rf"C {re.escape(shown)}[,)]", keyed(page, "in_use").inner_text())


def test_a_check_that_uses_the_threshold_follows_it(visit):
    page = visit()
    click(page, "Further checks", "tab")
    keyed(page, "check").get_by_text("Stability").click()
    settle(page)
    click(page, "Run this check")
    before = page.get_by_role("tabpanel").locator("visible=true").inner_text()
    nudge(page, "threshold", 10)
    assert page.get_by_role("tabpanel").locator("visible=true").inner_text() != before


def test_upload_tune_and_triage(visit, cohorts, tmp_path, capsys):
    cohort, ward = cohorts / "heart_failure.csv", tmp_path / "ward.csv"
    pd.read_csv(cohort).drop(columns=["Death_Event", "Time"])[::10].to_csv(ward, index=False)
    page = visit()
    simulated_ranking = chart_text(page, "top_features")
    go_to(page, "Cohort")
    upload(page, "cohort_file", cohort)
    click(page, "ignoring the follow-up")
    open_step(page, 4)
    expect(keyed(page, "exclude")).to_contain_text("Time")
    confirm(page)

    go_to(page, "Features")
    ranking = chart_text(page, "ranking")
    nudge(page, "neighbours", 1)
    assert chart_text(page, "ranking") != ranking
    assert "Ejection_Fraction" in ranking
    assert "Time" not in ranking

    go_to(page, "Model")
    assert chart_text(page, "top_features") != simulated_ranking
    seen = []
    for change in (
        lambda: choose(page, "model", "Support vector"),
        lambda: choose(page, "svm_kernel", "Polynomial"),
        lambda: choose(page, "model", "General regression"),
        lambda: nudge(page, "grnn_spread", 5),
    ):
        change()
        seen.append((tuple(shown_metrics(page)), tuple(chart_text(page, "confusion"))))
    assert all(len(set(views)) == 4 for views in zip(*seen, strict=True))

    model = tmp_path / "model.wardlight"
    train = ["train", str(cohort), "--outcome", "Death_Event", "--exclude", "Time", "--json"]
    train += ["--model", "svm", "--set", "kernel=polynomial"]
    assert cli.main([*train, "--save", str(model), "--include-patient-rows"]) == 0
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert seen[1][0][:3] + seen[1][0][4:] == tuple(
        METRICS[name].format(metrics[name]["value"])
        for name in ("sensitivity", "specificity", "precision", "auroc")
    )

    choose(page, "model", "Support vector")
    go_to(page, "Triage")
    upload(page, "ward_file", ward)
    settle(page)
    listed = pd.read_csv(download(page, "list_csv"))
    assert sorted(listed["row"]) == list(range(1, 31))
    triage = ["triage", str(model), str(ward), "--explain", "--out", str(tmp_path / "list.csv")]
    assert cli.main([*triage, "--at", listed["listed_at"][0]]) == 0
    pd.testing.assert_frame_equal(listed, pd.read_csv(tmp_path / "list.csv"))


def test_results_carry_the_notes_on_how_their_cohort_was_read(visit, cohorts):
    page = visit("cohort")
    upload(page, "cohort_file", cohorts / "time_series_375_prerpocess_en.xlsx")
    answer(page, "outcome")
    go_to(page, "Model")
    expect(keyed(page, "notes")).to_contain_text("Each patient became one row")
    expect(keyed(page, "cautions")).to_contain_text("values lie far beyond the rest")
    click(page, "notes on the columns")
    expect(page.get_by_text("Discharge time is set aside")).to_be_visible()

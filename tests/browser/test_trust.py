from playwright.sync_api import expect

from tests.browser.driver import TIMEOUT_MS, choose, click, download, go_to, keyed, settle, upload
from tests.core.report.marked_cohort import HOSTILE, full_report
from wardlight.core.report.render import render
from wardlight.core.storage import model_file
from wardlight.data.simulated import simulated_cohort


def test_the_verdict_gives_its_evidence_and_takes_a_published_figure(visit):
    page = visit()
    click(page, "Too few patients to trust this")
    expect(page.get_by_text("4,059 patients for overfitting")).to_be_visible()
    box = keyed(page, "published_auroc").locator("input")
    box.fill("92")
    box.press("Enter")
    expect(page.get_by_text("must be at least 0.51 and below 1")).to_be_visible()
    box.fill("0.92")
    box.press("Enter")
    expect(page.get_by_text("from the published AUROC of 0.92")).to_be_visible()


def test_checks_and_an_external_validation_reach_the_report(visit):
    page = visit()
    choose(page, "model", "Logistic regression")
    click(page, "Further checks", "tab")
    click(page, "Run this check")
    expect(page.get_by_text("Held-out AUROC goes from")).to_be_visible()
    click(page, "Another cohort", "tab")
    click(page, "Try this example's other patients")
    expect(keyed(page, "external_verdict")).to_contain_text("Poorly calibrated")
    click(page, "Recalibrate", "tab")
    click(page, "Recalibrate")
    saved = model_file.from_bytes(download(page, "save_model").read_bytes())
    assert saved.model.recalibration.intercept < 0
    click(page, "Use it for triage")
    go_to(page, "Triage")
    expect(keyed(page, "in_use")).to_contain_text("Recalibrated on")
    go_to(page, "Report")
    report = download(page, "report").read_text(encoding="utf-8")
    for heading in ("Learning curve", "Recalibration"):
        assert f"<h3>{heading}</h3>" in report
    assert "SIM-" not in report


def test_tongji_is_validated_on_the_three_markers_that_both_files_have(visit, cohorts):
    page = visit("cohort")
    choose(page, "example", "Tongji Hospital COVID-19")
    go_to(page, "Model")
    choose(page, "model", "Logistic regression")
    click(page, "Another cohort", "tab")
    upload(page, "external_file", cohorts / "time_series_test_110_preprocess_en.xlsx")
    click(page, "Retrain on the 3 predictors")
    expect(page.get_by_text("On these 110 patients AUROC is 0.9")).to_be_visible()
    expect(keyed(page, "external_verdict")).not_to_contain_text("Inputs missing")


def test_a_code_for_missing_is_shown_above_the_result_until_it_is_settled(visit, tmp_path):
    later = simulated_cohort(200, seed=5)
    later.loc[:29, "Age (years)"] = 0
    later.to_csv(tmp_path / "later.csv", index=False)
    page = visit()
    click(page, "Another cohort", "tab")
    upload(page, "external_file", tmp_path / "later.csv")
    caution, figure = page.get_by_text("is 0 for 30 of 200"), page.get_by_text("On these 200")
    expect(figure).to_be_visible()
    assert caution.bounding_box()["y"] < figure.bounding_box()["y"]
    click(page, "Treat the likely codes as missing")
    expect(caution).to_have_count(0)
    expect(figure).to_be_visible()


def test_a_long_check_can_be_cancelled(visit):
    page = visit()
    choose(page, "model", "Neural network")
    click(page, "Further checks", "tab")
    keyed(page, "check").get_by_text("Stability").click()
    settle(page)
    page.get_by_role("button", name="Run this check").click()
    click(page, "Cancel")
    expect(page.get_by_role("button", name="Run this check")).to_be_visible()


def test_the_report_draws_offline_and_asks_for_nothing(browser, tmp_path):
    path = tmp_path / "report.html"
    path.write_bytes(render(full_report("died")[2], ""))
    with browser.new_context(offline=True) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page, asked, complaints = context.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(path.as_uri())
        figures = page.locator("[data-figure]").count()
        expect(page.locator(".js-plotly-plot")).to_have_count(figures)
        expect(page.get_by_role("heading", name=f"Subgroups: {HOSTILE}")).to_be_visible()
        assert figures > 15
        assert page.locator("img").count() == 0
        assert (asked, complaints) == ([path.as_uri()], [])

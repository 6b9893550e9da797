from playwright.sync_api import expect

from tests.browser.driver import click, confirm, download, go_to, keyed, predict, settle, upload
from wardlight.data import simulated


def test_follow_up_is_asked_about_and_the_horizon_reaches_the_list(visit, tmp_path):
    frame = simulated.simulated_cohort(400, outcome=simulated.STATUS)
    frame["died"] = 1 * (frame.pop(simulated.STATUS) == simulated.DIED)
    frame.to_csv(tmp_path / "simulated.csv", index=False)
    page = visit("cohort")
    upload(page, "cohort_file", tmp_path / "simulated.csv")
    predict(page, "died")
    click(page, "the risk by")
    confirm(page)
    go_to(page, "Model")
    expect(page.get_by_text("with numbers at risk")).to_be_visible()
    before = keyed(page, "in_use").inner_text()

    # The second move is sent before the browser hears of the first one's event rate.
    slider = keyed(page, "horizon").locator("input")
    slider.press("ArrowLeft")
    page.wait_for_function("() => document.querySelector('[data-test-script-state=running]')")
    slider.press("ArrowLeft")
    settle(page)
    expect(keyed(page, "in_use")).not_to_have_text(before, use_inner_text=True)
    assert "(event rate)" in keyed(page, "threshold").inner_text()
    horizon = slider.get_attribute("aria-valuetext")

    click(page, "The model", "tab")
    expect(page.get_by_text("Efron's rule for ties")).to_be_visible()
    go_to(page, "Triage")
    frame.drop(columns=["died", simulated.FOLLOW_UP]).to_csv(tmp_path / "ward.csv", index=False)
    upload(page, "ward_file", tmp_path / "ward.csv")
    expect(keyed(page, "triage_headline")).to_contain_text("Of 400 patients")
    expect(page.get_by_text(f"by {horizon}").first).to_be_visible()
    go_to(page, "Report")
    assert f"by {horizon}" in download(page, "report").read_text()

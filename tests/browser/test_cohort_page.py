import pandas as pd
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import (
    choose,
    click,
    download,
    go_to,
    keyed,
    open_step,
    predict,
    settle,
    upload,
)
from tests.core.intake.cohorts import DRAWS, simulated_patients


def summary(page):
    return expect(keyed(page, "cohort_summary"))


def toggle_strongest(page):
    canvas = keyed(page, "open_step").get_by_test_id("data-grid-canvas")
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    page.mouse.click(box["x"] + 8, box["y"] + 53, delay=50)
    expect(canvas.get_by_test_id("glide-cell-0-0")).to_have_attribute("aria-selected", "true")
    before = keyed(page, "cohort_summary").inner_text()
    page.keyboard.press("Space")
    summary(page).not_to_have_text(before, use_inner_text=True)
    settle(page)


def test_a_real_file_becomes_a_confirmed_cohort_that_outlives_a_page_switch(visit, cohorts):
    page = visit("cohort")
    summary(page).to_contain_text("400 patients")
    upload(page, "cohort_file", cohorts / "heart_failure.csv")
    click(page, "ignoring the follow-up")
    go_to(page, "Model")
    expect(page.get_by_text("Results wait until")).to_be_visible()
    expect(keyed(page, "metrics")).to_have_count(0)
    go_to(page, "Cohort")
    for _ in range(3):
        click(page, "Next")
    summary(page).to_contain_text(
        "299 patients; 96 (32.1%) had the event “Death_Event = 1”; 11 predictors."
    )
    expect(page.get_by_text("known only after triage").last).to_be_visible()
    toggle_strongest(page)
    summary(page).to_contain_text("12 predictors")  # the strongest is Time, which was unticked
    toggle_strongest(page)
    summary(page).to_contain_text("11 predictors")
    choose(page, "exclude", "Smoking")
    click(page, "Confirm")
    go_to(page, "Model")
    expect(keyed(page, "in_use")).to_contain_text("heart_failure.csv · 299 patients")
    go_to(page, "Cohort")
    summary(page).to_contain_text("10 columns known by then?")
    open_step(page, 4)
    expect(keyed(page, "exclude")).to_contain_text("Smoking")


def test_the_event_is_asked_for_and_the_cohort_can_be_explored(visit, tmp_path):
    file = tmp_path / "simulated.csv"
    frame = simulated_patients(
        **{"died": ["Dead", "Alive", "Alive"] * 20, "![x](y)": [1, 4, None] * 20}
    )
    frame.assign(crp=frame.crp.mask(frame.age > 80)).to_csv(file, index=False)
    page = visit("cohort")
    upload(page, "cohort_file", file)
    predict(page, "died")
    expect(page.get_by_text("is the event to find?")).to_be_visible()
    choose(page, "event", "Dead")
    summary(page).to_contain_text("20 (33.3%) had the event “Dead”")
    keyed(page, "outcome_label").locator("input").fill("*death* by day 30")
    page.keyboard.press("Enter")
    summary(page).to_contain_text("what is the risk of “*death* by day 30”")
    open_step(page, 4)
    expect(
        page.get_by_test_id("stCaptionContainer").filter(has_text="![x](y): It alone")
    ).to_be_visible()
    click(page, "Table 1", "tab")
    table = pd.read_csv(download(page, "table_one_csv"))
    assert table.iloc[0, :4].tolist() == ["Patients", "60", "20", "40"]
    for tab, key in (("Missing values", "missing_map"), ("Distributions", "distribution")):
        click(page, tab, "tab")
        expect(keyed(page, key)).to_contain_text("by day 30")


def test_rows_are_reduced_and_filtered_and_a_bad_file_loses_nothing(visit, tmp_path):
    (tmp_path / "draws.csv").write_text(DRAWS)
    (tmp_path / "empty.csv").write_text("\n")
    page = visit("cohort")
    upload(page, "cohort_file", tmp_path / "draws.csv")
    predict(page, "died")
    summary(page).to_contain_text("3 patients in 8 rows")
    open_step(page, 2)
    choose(page, "reduction", "Highest value")
    expect(page.get_by_text("highest value within 24 hours")).to_be_visible()
    click(page, "Filters", "tab")
    choose(page, "filter_column", "patient_id")
    choose(page, "filter_operator", "!=")
    choose(page, "filter_value", "B")
    click(page, "Add the filter")
    summary(page).to_contain_text("2 patients in 6 rows")
    upload(page, "cohort_file", tmp_path / "empty.csv")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("empty")
    go_to(page, "Features")
    expect(page.get_by_text("empty.csv was not read, so this is still draws.csv")).to_be_visible()
    go_to(page, "Cohort")
    click(page, "Go back to draws.csv")
    summary(page).to_contain_text("2 patients in 6 rows")
    choose(page, "example", "Diabetes")
    summary(page).to_contain_text("442 patients; progression runs from 25 to 346")


def test_no_page_shows_the_previous_cohort_while_a_file_is_being_read(browser, tmp_path):
    held_up = (
        "import pathlib, time, wardlight.core.intake.read as reading\n"
        "real = reading.read_table\n"
        "def slow(content, name, *rest):\n"
        "    while name == 'draws.csv' and not pathlib.Path('go on').exists(): time.sleep(0.05)\n"
        "    return real(content, name, *rest)\n"
        "reading.read_table = slow"
    )
    (tmp_path / "draws.csv").write_text(DRAWS)
    with driver.serve_changed(tmp_path, held_up) as server:
        page = driver.visit(browser, f"{server.url}/cohort")
        keyed(page, "cohort_file").locator("input").set_input_files(tmp_path / "draws.csv")
        expect(page.get_by_text("Reading draws.csv")).to_be_visible()
        page.get_by_role("link", name="Model", exact=True).click()
        expect(keyed(page, "in_use")).to_have_text("Reading draws.csv…")
        expect(page.get_by_test_id("stProgress")).to_contain_text("Reading draws.csv")
        expect(keyed(page, "metrics")).to_have_count(0)
        (tmp_path / "go on").touch()
        expect(page.get_by_text("draws.csv was read. Results wait")).to_be_visible()
        page.context.close()

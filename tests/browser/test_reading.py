from playwright.sync_api import expect

from tests.browser.driver import click, keyed, predict, upload
from tests.core.intake.cohorts import simulated_patients


def test_a_question_is_answered_and_codes_are_treated_with_a_click(visit, tmp_path):
    rows = [f"{40 + n};{-1 if n < 3 else 100 + n};1,{250 + n};{n % 2}" for n in range(40)]
    (tmp_path / "ward.csv").write_text("\n".join(["age;*marker*;platelets;died", *rows]))
    page = visit("cohort")
    upload(page, "cohort_file", tmp_path / "ward.csv")
    expect(page.get_by_text("mean 1.25 or 1250?")).to_be_visible()
    click(page, "1250")
    expect(page.get_by_text("*marker*: -1")).to_be_visible()
    click(page, "Odd cells", role="tab")
    no_odd_cells = page.get_by_text("Every cell is either blank")
    expect(no_odd_cells).to_have_count(1)
    click(page, "Treat as missing")
    expect(keyed(page, "reading_treat_codes")).to_have_count(0)
    expect(no_odd_cells).to_have_count(0)

    click(page, "Correct it", role="tab")
    page.get_by_role("spinbutton", name="Header row").fill("0")
    page.keyboard.press("Tab")
    click(page, "Preview", role="tab")
    click(page, "Correct it", role="tab")
    click(page, "Read again")
    expect(page.get_by_text("There is no header row")).to_be_visible()


def test_what_a_file_leaves_open_is_settled_with_buttons(visit, tmp_path):
    page = visit("cohort")
    (tmp_path / "outcome.csv").write_text("died\n" + "0\n1\n" * 20)
    upload(page, "cohort_file", tmp_path / "outcome.csv")
    predict(page, "died")
    expect(page.get_by_text("holds only the outcome, died")).to_be_visible()

    frame = simulated_patients(mrn="9.43477E+11", died=["1", "", ""] * 20, smoker=["x", ""] * 30)
    frame.to_csv(tmp_path / "ticks.csv", index=False)
    upload(page, "cohort_file", tmp_path / "ticks.csv")
    predict(page, "died")
    expect(page.get_by_text("mrn does not tell patients apart")).to_be_visible()
    click(page, "one patient to a row")
    expect(page.get_by_text("Does a blank mean")).to_be_visible()
    click(page, "reading blanks as no")
    expect(keyed(page, "cohort_summary")).to_contain_text("60 patients; 20 (33.3%)")
    expect(keyed(page, "cohort_summary")).to_contain_text("3 predictors")

"""Adding a column on the Cohort page, and supplying its inputs at triage. The data is simulated."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import answer, click, go_to, keyed, settle, upload
from tests.core.intake.test_derived_columns import patients

pytestmark = pytest.mark.browser


def type_in(page, box, text):
    box.fill(text)
    box.press("Enter")
    settle(page)


def add(page, name, formula):
    type_in(page, keyed(page, "derived_name").locator("input"), name)
    type_in(page, keyed(page, "derived_formula").locator("input"), formula)
    click(page, "Add the column")


def test_columns_are_added_predicted_replayed_and_removed(visit, tmp_path):
    patients().to_csv(tmp_path / "cohort.csv", index=False)
    patients(8, 1).to_csv(tmp_path / "ward.csv", index=False)
    page = visit()
    go_to(page, "Cohort")
    upload(page, "upload", tmp_path / "cohort.csv")
    click(page, "Add a column", role="tab")
    type_in(page, keyed(page, "derived_formula").locator("input"), "wieght / 2")
    expect(page.get_by_text("Did you mean weight")).to_be_visible()
    click(page, "BMI")
    expect(page.get_by_text("It has a value on 200 of 200 rows")).to_be_visible()
    click(page, "Add the column")
    add(page, "age", "years(dob, admitted)")
    add(page, "poor", "icu or died")
    answer(page, "poor", "1")
    expect(keyed(page, "cohort_summary")).to_contain_text("5 predictors")

    go_to(page, "Triage")
    upload(page, "ward_file", tmp_path / "ward.csv")
    click(page, "One patient", role="tab")
    expect(keyed(page, "fields")).to_contain_text("dob")
    expect(keyed(page, "fields")).not_to_contain_text("BMI")
    type_in(page, keyed(page, "fields").get_by_role("spinbutton", name="weight"), "")
    expect(keyed(page, "patient_result")).to_contain_text("Missing, imputed")
    expect(page.get_by_text("Missing, imputed").last).to_contain_text("BMI")

    go_to(page, "Cohort")
    click(page, "Add a column", role="tab")
    click(page, "Remove")
    expect(keyed(page, "cohort_summary")).to_contain_text("4 predictors")

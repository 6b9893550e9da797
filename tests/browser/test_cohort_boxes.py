"""Boxes of the Cohort page that once needed a second try, or went missing."""

import pandas as pd
import pyreadstat
from playwright.sync_api import expect

from tests.browser.driver import choose, click, keyed, open_step, upload


def test_a_typed_filter_is_added_by_the_first_click(visit):
    page = visit("cohort")
    click(page, "Filters", "tab")
    choose(page, "filter_column", "Age (years)")
    choose(page, "filter_operator", ">=")
    keyed(page, "filter_text").locator("input").fill("50")
    click(page, "Add the filter")
    expect(keyed(page, "remove_filter_0")).to_contain_text("Age (years) ≥ 50")


def test_with_many_columns_unused_one_can_still_be_put_back_by_name(visit):
    page = visit("cohort")
    open_step(page, 4)
    click(page, "Untick all")
    for count, name in enumerate(("CRP", "Albumin"), 1):
        choose(page, "exclude", f"Put back {name}")
        expect(keyed(page, "cohort_summary")).to_contain_text(f"; {count} predictor")


def test_an_spss_file_is_offered_no_separator(visit, tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"age": range(40), "died": [0, 1] * 20}), tmp_path / "a.sav")
    page = visit("cohort")
    click(page, "Correct it", "tab")
    expect(page.get_by_role("combobox", name="Separator")).to_be_visible()
    upload(page, "cohort_file", tmp_path / "a.sav")
    click(page, "Correct it", "tab")
    expect(page.get_by_role("combobox", name="Encoding")).to_be_visible()
    expect(page.get_by_role("combobox", name="Separator")).to_have_count(0)

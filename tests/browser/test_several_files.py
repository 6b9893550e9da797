"""Joining files on the Cohort page, and changing one's mind about it."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import click, go_to, keyed, predict, upload

pytestmark = pytest.mark.browser


def test_files_are_joined_by_the_key_that_is_chosen_and_can_be_removed(visit, tmp_path):
    people, outcomes = tmp_path / "people.csv", tmp_path / "outcomes.csv"
    people.write_text(
        "patient_id,age\n" + "".join(f"{n},{30 + n * 7 % 50}\n" for n in range(1, 61))
    )
    outcomes.write_text("MRN,died\n" + "".join(f"{n},{int(n % 3 == 0)}\n" for n in range(4, 61)))
    page = visit()
    go_to(page, "Cohort")
    upload(page, "upload", people)
    click(page, "Join other files")
    upload(page, "join_cohort", outcomes)
    click(page, "joining by patient_id=MRN")
    predict(page, "died")
    expect(keyed(page, "in_use")).to_contain_text("57 patients")
    expect(page.get_by_text("57 matched, 3 not found there").first).to_be_visible()
    click(page, "outcomes.csv")
    expect(keyed(page, "in_use")).to_contain_text("No cohort is ready yet")

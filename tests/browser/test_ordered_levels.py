from playwright.sync_api import expect

from tests import wards
from tests.browser.driver import click, confirm, go_to, keyed, nudge, open_step, predict, upload
from tests.core.outcomes.kinds import patients


def test_from_a_column_of_levels_to_the_list(visit, tmp_path):
    frame = patients(150)
    frame = frame[wards.FINDINGS].assign(grade=3 - frame["severity"].cat.codes)
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    frame[:12].drop(columns="grade").to_csv(tmp_path / "ward.csv", index=False)
    page = visit("cohort")
    upload(page, "cohort_file", tmp_path / "cohort.csv")
    predict(page, "grade")
    click(page, "Ordered levels, and “3” is the worst")
    open_step(page, 3)
    click(page, "Reverse the order")
    expect(keyed(page, "cohort_summary")).to_contain_text("level 3 (mildest) to level 1 (worst)")
    confirm(page)

    go_to(page, "Model")
    values = keyed(page, "metrics").get_by_test_id("stMetricValue")

    def under_and_over():
        return [float(text.rstrip("%")) for text in values.all_inner_texts()[:2]]

    under, over = under_and_over()
    nudge(page, "threshold", -5)
    assert under_and_over()[0] < under
    assert under_and_over()[1] > over

    go_to(page, "Triage")
    upload(page, "ward_file", tmp_path / "ward.csv")
    first = page.locator(".triage-line.band-1").first
    expect(first).to_contain_text("Level 1 · urgency")
    expect(first.locator(".chances")).to_contain_text("% · 2: ")

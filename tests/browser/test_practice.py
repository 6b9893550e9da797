"""Current practice on the Compare page."""

from playwright.sync_api import expect

from tests.browser.driver import answer, choose, click, go_to, keyed, settle, upload
from tests.core.validation.test_practice import FRAME


def test_a_cut_off_turns_the_answer_into_patients(visit, tmp_path):
    path = tmp_path / "simulated.csv"
    FRAME[["marker", "noise", "level", "died"]].to_csv(path, index=False)
    page = visit("cohort")
    upload(page, "cohort_file", path)
    answer(page, "died")
    go_to(page, "Model")
    click(page, "Pin for Compare")
    go_to(page, "Compare")
    choose(page, "compare_source", "Only those pinned")
    choose(page, "rival", "level")
    page.keyboard.press("Escape")
    choose(page, "rival_side_level", "Above")
    click(page, "Run 1")
    box = keyed(page, "practice_0")
    expect(box).to_contain_text("give the cut-off")
    box.get_by_label("Cut-off").fill("2")
    page.keyboard.press("Enter")
    settle(page)
    expect(box).to_contain_text("When it is above 2")
    expect(box).to_contain_text("which side")
    choose(page, "rival_side_level", "At or below")
    expect(box).to_contain_text(f"2 or less, level raises {(FRAME['level'] <= 2).sum()} alarms")

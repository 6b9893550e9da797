from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.browser import driver
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort

FRAME = "Number(document.querySelector('.js-plotly-plot')._fullLayout._currentFrame ?? -1)"


def link(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def press(page, name):
    page.locator(".updatemenu-button").filter(has_text=name).click()


def test_a_link_carries_its_settings_and_the_race_plays(visit):
    page = visit("learn?lesson=race&rate=0.7&race=nonsense")
    assert link(page) == {"lesson": "race", "race": "surface", "rate": "0.7"}
    expect(driver.keyed(page, "readouts")).to_contain_text("diverges")
    driver.nudge(page, "race_rate", -2)
    assert link(page)["rate"] == "0.5"
    expect(driver.keyed(page, "readouts")).not_to_contain_text("diverges")

    for frame in (0, 1, 2):
        press(page, "Step")
        page.wait_for_function(f"() => {FRAME} === {frame}")
    press(page, "Play")
    page.wait_for_function(f"() => {FRAME} >= 5")
    press(page, "Pause")
    # Paused: the frame stands still for far longer than one lasts, and short of the last.
    page.wait_for_function(
        f"""() => {{
            if (window.shown !== {FRAME}) window.since = performance.now();
            window.shown = {FRAME};
            return performance.now() - window.since > 600;
        }}"""
    )
    paused = page.evaluate(FRAME)
    press(page, "Step")
    page.wait_for_function(f"() => {FRAME} === {paused + 1}")

    page.get_by_text("The equation").click()
    expect(page.locator(".katex-html")).to_be_visible()


def test_a_lessons_upload_leaves_the_cohort_and_model_alone(visit, tmp_path):
    page = visit()
    driver.nudge(page, "threshold", 2)
    before = [driver.keyed(page, key).inner_text() for key in ("in_use", "metrics")]

    driver.go_to(page, "Learn")
    driver.keyed(page, "track").get_by_text("Methods").click()
    driver.settle(page)
    driver.choose(page, "lesson", "7. The severity paper")
    driver.choose(page, "severity_cohort", "The paper's S1 Data")
    expect(driver.keyed(page, "ran_on")).to_contain_text("Simulated COVID")
    simulated_cohort(80, seed=5).to_csv(tmp_path / "s1.csv", index=False)
    driver.upload(page, "lesson_file", tmp_path / "s1.csv")
    driver.choose(page, "lesson_outcome", OUTCOME)
    box = driver.keyed(page, "lesson_events").locator("input")
    # A scroll that ends after the click would close the list.
    box.scroll_into_view_if_needed()
    driver.settle(page)
    box.click()
    page.get_by_role("option", name=EVENT, exact=True).click()
    page.keyboard.press("Escape")
    expect(driver.keyed(page, "ran_on")).to_contain_text("All 80 patients of s1.csv, of whom 27")
    assert link(page) == {"lesson": "severity", "cohort": "upload", "draw": "1"}

    driver.go_to(page, "Model")
    assert [driver.keyed(page, key).inner_text() for key in ("in_use", "metrics")] == before


def test_a_third_control_waits_behind_a_fold_that_stays_open(visit):
    page = visit("learn?lesson=threshold")
    expect(page.locator(".stSlider:visible")).to_have_count(2)
    driver.unfold_controls(page)
    driver.nudge(page, "threshold_beds", 1)
    expect(driver.keyed(page, "lesson_answer")).to_contain_text("for 35 beds")
    expect(page.locator(".stSlider:visible")).to_have_count(3)


def test_on_a_tablet_the_films_buttons_clear_its_scrubber(visit):
    page = visit("learn?lesson=race", width=768, height=1024)
    step = page.locator(".updatemenu-button").last.bounding_box()
    assert step["x"] + step["width"] < page.locator(".slider-rail-rect").bounding_box()["x"]


def test_a_lesson_ends_on_the_next_which_keeps_its_settings(visit):
    page = visit("learn?lesson=censoring&home=7", width=390, height=800)
    onward = driver.keyed(page, "onward").get_by_role("link")
    expect(onward).to_contain_text("your own patients")
    driver.click(page, "Previous")
    onward.click()
    expect(driver.keyed(page, "lesson_answer")).to_contain_text("In truth, 11.9%")
    expect(driver.keyed(page, "lesson")).to_be_in_viewport()

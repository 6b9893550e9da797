"""Save and Open, and reloading a tab."""

import json
import time

from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import (
    answer,
    choose,
    click,
    download,
    go_to,
    keyed,
    nudge,
    settle,
    upload,
)
from tests.wards import patients


def written(path, frame):
    frame.drop(columns="days").to_csv(path, index=False)
    return path


def work_on(page, cohort):
    go_to(page, "Cohort")
    upload(page, "cohort_file", cohort)
    answer(page, "status", "Died")
    go_to(page, "Model")


def shown(page):
    return [keyed(page, key).inner_text() for key in ("in_use", "metrics", "confusion")]


def reload(page):
    page.reload()
    page.locator(".st-key-in_use p").wait_for()
    settle(page)


def save(page, key="save_analysis"):
    keyed(page, "save").get_by_role("button").first.click()
    path = download(page, key)
    page.keyboard.press("Escape")
    return path


def give(page, box, *paths):
    page.locator(f"[class*=st-key-{box}_] input[type=file]").set_input_files(paths)
    page.wait_for_timeout(500)
    settle(page)


def begin_opening(page, saved):
    keyed(page, "save_and_open").get_by_role("button", name="Open").click()
    give(page, "analysis_file", saved)


def test_a_saved_analysis_opens_as_the_page_showed_it(visit, tmp_path):
    first, cohort = visit(), written(tmp_path / "april.csv", patients())
    work_on(first, cohort)
    nudge(first, "logistic_penalty", 2)
    nudge(first, "threshold", 5)  # reruns only a fragment, and so not the header
    saved, whole = save(first), save(first, "save_with_patients")
    assert json.loads(saved.read_bytes())["content"]["files"]["cohort"]["content"] is None

    page = visit()
    before = shown(page)
    begin_opening(page, cohort)
    expect(page.get_by_text("not a Wardlight analysis file")).to_be_visible()
    give(page, "analysis_file", saved)
    expect(keyed(page, "open_analysis").get_by_role("button")).to_be_disabled()
    give(page, "analysis_data", written(tmp_path / "cut.csv", patients().drop(columns="crp")))
    click(page, "Open it")
    expect(page.get_by_text("lacks 1 column that the analysis uses: “crp”")).to_be_visible()
    assert shown(page) == before

    reload(page)
    begin_opening(page, saved)
    give(page, "analysis_data", written(tmp_path / "may.csv", patients(300)))
    click(page, "Open it")
    expect(keyed(page, "opening_notes")).to_contain_text("may.csv is not the file")
    expect(keyed(page, "in_use")).to_contain_text("300 patients")

    begin_opening(page, whole)
    click(page, "Open it")
    assert shown(page) == shown(first)
    expect(keyed(page, "opening_notes")).to_have_count(0)


def test_save_and_open_have_room_in_the_header(visit):
    page = visit()
    choose(page, "model", "Tree ensemble")
    for width, height in ((1280, 720), (1024, 768), (768, 1024)):
        page.set_viewport_size({"width": width, "height": height})
        settle(page)
        buttons, in_use = (keyed(page, key).bounding_box() for key in ("save_and_open", "in_use"))
        menu = page.get_by_test_id("stMainMenu").bounding_box()
        assert buttons["y"] + buttons["height"] < 60
        assert in_use["x"] + in_use["width"] <= buttons["x"]
        assert buttons["x"] + buttons["width"] <= menu["x"]


def test_a_reload_keeps_the_work_and_no_other_tab_sees_it(visit, tmp_path):
    page = visit()
    work_on(page, written(tmp_path / "april.csv", patients()))
    nudge(page, "threshold", 5)
    before, address = shown(page), page.url

    # A window that a page opens gets a copy of its sessionStorage, as a duplicated tab does.
    with page.expect_popup() as opened:
        page.evaluate("window.open(location.href)")
    for other in (opened.value, page.context.new_page()):
        driver.open_page(other, address)
        reload(other)
        expect(keyed(other, "in_use")).to_contain_text("imulated")
        other.close()

    for _ in range(2):
        reload(page)
        assert (shown(page), page.url) == (before, address)
    assert page.evaluate("sessionStorage.length") == 0


def test_a_reloaded_tab_is_kept_while_open_and_forgotten_once_closed(
    browser, tmp_path, monkeypatch
):
    watch = (
        "import wardlight.pages.server.housekeeping as chores, types\n"
        "import wardlight.pages.shared.state as state\n"
        "chores.SECONDS_BETWEEN_SWEEPS = 0.5\n"
        "chores.subprocess = types.SimpleNamespace(Popen=lambda *_, **__: None)\n"
        "real = chores._forget\n"
        "chores._forget = lambda session: (real(session), print('swept', flush=True))\n"
        "state.Visitor.__del__ = lambda _: print('forgotten', flush=True)"
    )

    def wait_for(word):
        deadline = time.monotonic() + 60
        while word not in server.log.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.2)

    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "15")
    with driver.serve_changed(tmp_path, watch) as server:
        page = driver.visit(browser, server.url)
        choose(page, "model", "General regression")
        reload(page)
        wait_for("swept")
        reload(page)
        expect(keyed(page, "in_use")).to_contain_text("General regression")
        assert "forgotten" not in server.log.read_text()
        page.context.close()
        wait_for("forgotten")

"""Journeys with no pointer."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import keyed, settle, uploading
from tests.wards import as_csv, ranked, saved_model, ward
from wardlight.core.storage import model_file


def tab_to(page, target, within, key="Tab"):
    """Press Tab until `target` has the focus. It must take no more than `within` presses."""
    stops = []
    for _ in range(within):
        page.keyboard.press(key)
        stops.append(page.evaluate("document.activeElement.textContent.slice(0, 30)"))
        if target.evaluate("target => target.contains(document.activeElement)"):
            expect(page.locator(":focus")).to_be_in_viewport()
            return
    raise AssertionError(f"{within} presses of Tab did not reach {target}, but {stops}")


def enter(page):
    page.keyboard.press("Enter")
    settle(page)


def test_triage_from_the_upload_to_one_patient_and_the_download(visit, tmp_path):
    model_file.write(tmp_path / "model.wardlight", saved_model())
    (tmp_path / "ward.csv").write_bytes(as_csv(ward()))
    by_risk = list(ward()["id"][ranked(ward()).order])
    page = visit()
    # Listening takes a moment to start, and a key that is pressed sooner opens the system's dialog.
    page.on("filechooser", lambda _: None)
    tab_to(page, page.get_by_role("link", name="Triage"), within=7)
    enter(page)
    for key, name in (("model_file", "model.wardlight"), ("ward_file", "ward.csv")):
        # The header's Save and Open take two of the presses.
        tab_to(page, keyed(page, key).locator("section"), within=9)
        with page.expect_file_chooser() as asked:
            page.keyboard.press("Enter")
        with uploading(page):
            asked.value.set_files(tmp_path / name)

    result = expect(keyed(page, "patient_result"))
    # Earlier lists, labels and adding a patient take three.
    tab_to(page, page.get_by_role("button", name=by_risk[1]), within=19)
    enter(page)
    result.to_contain_text(f"{by_risk[1]}:")
    expect(keyed(page, "waterfall")).to_contain_text("A typical patient")
    tab_to(page, keyed(page, "next_patient"), within=4)
    for place in (2, 3):
        enter(page)
        result.to_contain_text(f"{by_risk[place]}:")
    tab_to(page, keyed(page, "varied"), within=3)

    tab_to(page, keyed(page, "to_list"), within=6, key="Shift+Tab")
    enter(page)
    tab_to(page, keyed(page, "list_csv"), within=3)
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert list(pd.read_csv(started.value.path())["id"]) == by_risk


def test_a_film_steps(visit):
    page = visit("learn?lesson=race")
    tab_to(page, page.locator(".updatemenu-button").filter(has_text="Step"), within=30)
    for frame in (0, 1):
        page.keyboard.press("Enter")
        expect(page.locator(".slider-group")).to_contain_text(f"Step {frame}")

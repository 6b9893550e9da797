"""How soon each lesson's controls answer, as a ratio to a bare Streamlit page in the same run."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page

from benchmarks.harness import duration, print_markdown
from benchmarks.live import HEADER, bare_page, bare_time, drags, row, typical
from benchmarks.stopwatch import Response, drag, respond
from tests.browser import driver
from wardlight.lessons import all_lessons
from wardlight.lessons.parts.lesson import Control

TARGET = 3
TRIES = 3


def moves(page: Page, key: str, control: Control) -> list[Response]:
    """To values not yet shown, and then back, so that the next control starts from the defaults."""
    if control.kind == "slider":
        at, last = list(control.options).index(control.default), len(control.options) - 1
        step = max(last // 12, 1) * (1 if at <= last / 2 else -1)
        tries = min(TRIES, max(at, last - at))
        # A control may change only the sentence, so any change to the page counts.
        responses = [
            respond(page, partial(drag, page, key, step), anywhere=True) for _ in range(tries)
        ]
        drags(page, key, [-step * tries])
        return responses
    if control.kind == "switch":
        flip = driver.keyed(page, key).locator("label").first.click
        return [respond(page, flip) for _ in ("on", "off")]
    others = (wording for value, wording in control.options.items() if value != control.default)
    responses = []
    for wording in islice(others, TRIES):
        box = driver.keyed(page, key).locator("input")
        box.click()
        box.fill(wording)
        responses.append(respond(page, page.get_by_role("option", name=wording).first.click))
    driver.choose(page, key, control.options[control.default])
    return responses


def rows(browser: Browser, folder: Path) -> Iterator[list[str]]:
    # The bare page's threshold redraws two charts, as most lessons' controls do.
    with bare_page(browser, folder) as bare:
        floor = bare_time(bare, "threshold")
    yield ["Bare page", duration(floor), "", ""]
    with driver.serve(folder / "server.log") as server:
        for name, lesson in all_lessons().items():
            if lesson.stand_in:  # The reruns show progress instead.
                continue
            page, opened = None, None
            for control in lesson.controls:
                values = lesson.values_from({})
                if control not in lesson.shown(values):
                    values |= {key: wanted[0] for key, wanted in control.when.items()}
                link = urlencode({"lesson": name} | lesson.link_for(values))
                if link != opened:
                    if page:
                        page.context.close()
                    page, opened = driver.visit(browser, f"{server.url}/learn?{link}"), link
                    driver.unfold_controls(page)
                seconds = typical(moves(page, f"{name}_{control.key}", control), "done")
                yield row(f"{lesson.title}: {control.label}", seconds, floor, TARGET)
            page.context.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        title = "From releasing a lesson's control to the changed picture"
        print_markdown(title, HEADER, rows(browser, Path(folder)))


if __name__ == "__main__":
    main()

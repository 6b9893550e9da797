"""One journey through every page with a hostile, marked file, and what it left behind."""

import csv
import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import driver
from tests.browser.driver import (
    answer,
    choose,
    click,
    download,
    go_to,
    keyed,
    serve_changed,
    upload,
)
from tests.browser.wire import WireVisitor
from wardlight.data.simulated import EVENT, OUTCOME, PATIENT, simulated_cohort

MARKER = "qz7marker"
IMAGE, TAG, STARS, FORMULA = "![x](/leak.png)", "<img src=/leak.png><b>", "x*y*z :smile:", "=1+1"
HOSTILE_EVENT = "[a](/leak) <i>$x$"


@dataclass
class Journey:
    server: driver.Server
    folders: list[Path]
    requests: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    markup: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)


def write_hostile(path, patients, seed):
    frame = simulated_cohort(patients, seed)
    severe = (frame[OUTCOME] == EVENT).to_numpy()
    random = np.random.default_rng(seed)
    frame = frame[[PATIENT, OUTCOME, frame.columns[1]]].copy()
    for name in (IMAGE, TAG, STARS, FORMULA):
        frame[name] = (severe + random.normal(size=patients)).round(2)
    frame["ward"] = random.choice([IMAGE, TAG, FORMULA], patients)
    frame[PATIENT] = [f'={MARKER}("{row}")' for row in range(patients)]
    frame[OUTCOME] = np.where(severe, HOSTILE_EVENT, "<b>well")
    # Past 1 MB, where an upload would otherwise be spooled to disk.
    frame["note"] = [f"{MARKER} {row} " + "free text " * 800 for row in range(patients)]
    frame.to_csv(path, index=False)


def look_at_every_tab(page, title, journey):
    # Tabs within a tab come and go with it.
    tabs = page.get_by_role("tablist").first.get_by_role("tab")
    for index in range(max(tabs.count(), 1)):
        if tabs.count():
            tabs.nth(index).click()
            driver.settle(page)
        journey.texts[f"{title} {index}"] = page.locator("body").text_content()
        planted = page.locator("img[src*=leak], a[href*=leak], h4 .katex")
        journey.markup += [
            f"{title}: {html}" for html in planted.evaluate_all("all => all.map(e => e.outerHTML)")
        ]
    if tabs.count():
        tabs.first.click()
        driver.settle(page)


@pytest.fixture(scope="module")
def journey(browser, tmp_path_factory):
    inputs, home, temporary = (tmp_path_factory.mktemp(name) for name in ("in", "home", "tmp"))
    write_hostile(inputs / "cohort.csv", 150, seed=0)
    write_hostile(inputs / "ward.csv", 20, seed=1)
    env = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "TMPDIR": str(temporary)}
    with driver.serve(inputs / "log.txt", env=env, cwd=home) as server:
        journey = Journey(server, [home, temporary])
        page = driver.visit(browser, server.url)
        page.context.on("request", lambda request: journey.requests.append(request.url))
        page.on("websocket", lambda socket: journey.requests.append(socket.url))
        page.reload()
        driver.settle(page)
        go_to(page, "Cohort")
        upload(page, "cohort_file", inputs / "cohort.csv")
        answer(page, OUTCOME, HOSTILE_EVENT)
        steps = {
            "Compare": lambda: click(page, "Run"),
            "Triage": lambda: upload(page, "ward_file", inputs / "ward.csv"),
        }
        downloads = {
            "Features": ["relief_csv"],
            "Triage": ["list_csv", "list_xlsx", "handover"],
            "Report": ["report"],
        }
        for title in ("Cohort", "Features", "Model", "Compare", "Triage", "Report", "Learn"):
            go_to(page, title)
            steps.get(title, lambda: None)()
            look_at_every_tab(page, title, journey)
            for key in downloads.get(title, []):
                journey.files[key] = inputs / f"{key}.{'xlsx' if 'xlsx' in key else 'html'}"
                journey.files[key].write_bytes(download(page, key).read_bytes())
        page.context.close()
        yield journey


def test_the_browser_asks_no_other_origin_and_no_address_holds_data(journey):
    asked = [urlsplit(url) for url in journey.requests if not url.startswith(("data:", "blob:"))]
    assert {url.netloc for url in asked} == {urlsplit(journey.server.url).netloc}
    assert not [url for url in journey.requests if MARKER in url or "leak" in url]


def test_no_value_reaches_the_log_or_the_disk(journey):
    log = journey.server.log.read_text()
    assert MARKER not in log
    assert "Unexpected" not in log
    left = [path for folder in journey.folders for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in left if MARKER.encode() in path.read_bytes()]


def test_hostile_names_stay_text_on_every_page(journey):
    assert not journey.markup
    for name in (IMAGE, TAG, STARS, FORMULA):
        assert name in journey.texts["Features 0"]
    assert f"“{HOSTILE_EVENT}”" in journey.texts["Model 0"]


def test_spreadsheets_hold_no_formula(journey):
    for key in ("relief_csv", "list_csv"):
        rows = csv.reader(journey.files[key].read_text("utf-8-sig").splitlines())
        cells = [cell for row in rows for cell in row]
        assert any(FORMULA in cell for cell in cells)
        assert not [cell for cell in cells if cell.startswith("=")]
    cells = [
        cell for row in openpyxl.load_workbook(journey.files["list_xlsx"]).active for cell in row
    ]
    assert FORMULA in [cell.value for cell in cells]
    assert not [cell for cell in cells if cell.data_type == "f"]


@pytest.mark.parametrize("key", ["report", "handover"])
def test_printed_pages_show_hostile_names_as_text(journey, browser, key):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(journey.files[key].as_uri())
        assert HOSTILE_EVENT in page.locator("body").inner_text()
        assert not page.locator("img[src*=leak], a[href*=leak]").count()
    assert (MARKER in journey.files[key].read_text("utf-8")) == (key == "handover")


def test_another_origin_cannot_connect(server):
    address = f"{server.url.replace('http', 'ws')}/_stcore/stream"
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, origin="http://localhost:1", proxy=None)


def test_an_unexpected_error_is_calm_keeps_the_work_and_logs_no_value(browser, tmp_path):
    fault = (
        "import wardlight.core.figures.performance as figures\n"
        "real = figures.confusion_matrix\n"
        "def faulty(counts, *rest):\n"
        f"    return real(counts, *rest) if counts.fn else int({MARKER[:3]!r} + {MARKER[3:]!r})\n"
        "figures.confusion_matrix = faulty"
    )
    with serve_changed(tmp_path, fault) as server:
        page = driver.visit(browser, server.url)
        choose(page, "model", "General regression")
        threshold = keyed(page, "threshold").locator("input")
        threshold.press("Home")
        expect(page.get_by_text("Your cohort and settings are kept")).to_be_visible()
        assert not re.search(f"{MARKER}|Traceback", page.locator("body").inner_text())
        threshold.press("End")
        expect(keyed(page, "confusion")).to_be_visible()
        expect(keyed(page, "in_use")).to_contain_text("General regression")
        page.context.close()
    assert "Unexpected ValueError" in server.log.read_text()
    assert MARKER not in server.log.read_text()


def test_an_error_while_a_control_is_stored_logs_no_value(tmp_path):
    fault = (
        "from wardlight.core.analysis.analysis import Analysis\n"
        f"Analysis.with_setting = lambda *_: int({MARKER[:3]!r} + {MARKER[3:]!r})"
    )
    with serve_changed(tmp_path, fault) as server, WireVisitor(server.url) as visitor:
        visitor.go_to("")
        visitor.choose_all("logistic_penalty", "10")
        assert "settings are kept" in visitor.shown("alert")[0].body
    assert "Unexpected ValueError" in server.log.read_text()
    assert MARKER not in server.log.read_text()


def test_a_visitor_who_left_is_forgotten_with_nobody_else_coming(tmp_path, monkeypatch):
    watch = (
        "import wardlight.pages.server.housekeeping as chores\n"
        "import wardlight.pages.shared.state as state\n"
        "chores.SECONDS_BETWEEN_SWEEPS = 0.5\n"
        "state.Visitor.__del__ = lambda _: print('forgotten', flush=True)"
    )
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    with serve_changed(tmp_path, watch) as server:
        with WireVisitor(server.url) as visitor:
            visitor.go_to("")
            assert "forgotten" not in server.log.read_text()
        deadline = time.monotonic() + 30
        while "forgotten" not in server.log.read_text():
            assert time.monotonic() < deadline
            time.sleep(0.2)

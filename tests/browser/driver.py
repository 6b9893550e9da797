"""Start the dashboard on loopback and drive it in Chromium, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
# Generous, because a first run compiles the kernels.
TIMEOUT_MS = 90_000
expect.set_options(timeout=TIMEOUT_MS)
AS_SHIPPED = {"WARDLIGHT_EXAMPLE": ""}


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(log, command=None, env=None, cwd=ROOT, port=None):
    """Run `command`, by default the dashboard, on a free port, with its output in `log`.

    It opens on the widest simulated cohort, unless `env` is `AS_SHIPPED`.
    """
    env = os.environ | {"WARDLIGHT_EXAMPLE": "simulated"} | (env or {})
    port = port or free_port()
    command = command or [sys.executable, "-m", "streamlit", "run", str(ROOT / "dashboard.py")]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    with Path(log).open("wb") as output:
        process = subprocess.Popen(
            [*command, *flags], stdout=output, stderr=output, cwd=cwd, env=env
        )
    try:
        wait_until_listening(port, process, log)
        yield Server(f"http://127.0.0.1:{port}", process, Path(log))
    finally:
        process.kill()
        process.wait()


def serve_changed(folder, change):
    """The dashboard with its own settings, after running the code `change`."""
    start = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{change}\n"
    start += "from wardlight import cli; cli.main()"
    return serve(folder / "log.txt", [sys.executable, "-c", start], cwd=folder)


def wait_until_listening(port, process, log):
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"The server did not start:\n{Path(log).read_text()}")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        try:
            yield browser
        finally:
            browser.close()


def visit(browser, url, width=1280, height=720, dark=False):
    """A new visitor, sharing nothing with any other, once the page has settled."""
    context = browser.new_context(
        viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
    )
    page = context.new_page()
    open_page(page, url)
    return page


def open_page(page, url):
    page.context.set_default_timeout(TIMEOUT_MS)
    page.goto(url)
    page.locator(".st-key-in_use p").wait_for()
    settle(page)


def settle(page):
    """Wait until the page has been idle, with no progress bar, for a moment."""
    page.evaluate("window.idleSince = null")
    page.wait_for_function(
        """() => {
            const busy = document.querySelector(
                '[data-testid=stProgress], [data-stale=true], [data-testid=stSkeleton]'
            ) || !document.querySelector('[data-test-script-state=notRunning]');
            window.idleSince = busy ? null : window.idleSince ?? performance.now();
            return !busy && performance.now() - window.idleSince > 500;
        }""",
        polling=50,
    )


def keyed(page, key):
    return page.locator(f".st-key-{key}")


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def choose(page, key, option):
    """Pick `option` in a keyed select box or multiselect."""
    box = keyed(page, key).locator("input")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")
    settle(page)


def open_step(page, number):
    """Open a step of the Cohort page, if it is not open."""
    button = keyed(page, f"step_{number}").get_by_role("button")
    if "chevron_right" in button.text_content():
        button.click()
        settle(page)


def predict(page, outcome):
    """Choose the outcome, which leaves its step open."""
    open_step(page, 3)
    choose(page, "outcome", outcome)


def confirm(page):
    """Confirm the predictors, for which results wait."""
    open_step(page, 4)
    click(page, "Confirm")


def answer(page, outcome, event=""):
    """Answer the whole question, taking all that is proposed."""
    predict(page, outcome)
    if event:
        choose(page, "event", event)
    confirm(page)


def nudge(page, key, steps=1):
    """Move a keyed slider by whole steps."""
    slider = keyed(page, key).locator("input").first
    for _ in range(abs(steps)):
        slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
    settle(page)


def upload(page, key, path):
    with uploading(page):
        keyed(page, key).locator("input[type=file]").set_input_files(path)


@contextmanager
def uploading(page):
    """On leaving, wait until the server has the file and the page has settled."""
    with page.expect_response(lambda response: response.request.method == "PUT"):
        yield
    settle(page)


def download(page, key):
    """Click a keyed download button, and return the saved file's path."""
    with page.expect_download() as started:
        keyed(page, key).get_by_role("button").locator("visible=true").first.click()
    return Path(started.value.path())


def unfold_controls(page):
    """Open the fold that holds a lesson's third control, if it has one."""
    for fold in keyed(page, "more_controls").locator("summary").all():
        fold.click()
        settle(page)

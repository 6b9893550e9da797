"""Time, inside the browser, from releasing a control to each change that the reader waits for."""

from collections.abc import Callable
from dataclasses import dataclass

from playwright.sync_api import Page

from tests.browser import driver

_WATCH = """() => {
    window.watcher?.disconnect();
    const marks = window.marks = {};
    const release = () => marks.released = performance.now();
    addEventListener('pointerup', release, {capture: true, once: true});
    const results = window.anywhere ? '.stMain' : '.stMetric, .stPlotlyChart, .stDataFrame';
    const inResults = ({target}) =>
        (target.closest ? target : target.parentElement)?.closest(results);
    window.watcher = new MutationObserver(changes => {
        if (!marks.released) return;
        const since = (performance.now() - marks.released) / 1000;
        if (document.querySelector('[data-testid=stProgress]')) marks.progress ??= since;
        if (document.querySelector('.st-key-provisional')) marks.provisional ??= since;
        if (changes.some(inResults)) marks.done = since;
    });
    window.watcher.observe(document.body, {childList: true, characterData: true, subtree: true});
}"""


@dataclass(frozen=True)
class Response:
    """Seconds after the release; None for what was never shown."""

    done: float | None = None  # the last change to a metric or chart
    progress: float | None = None
    provisional: float | None = None


def respond(page: Page, act: Callable[[], None], *, anywhere: bool = False) -> Response:
    """`act` must end in the pointer's release. `anywhere` counts any change to the page."""
    page.evaluate(f"window.anywhere = {str(anywhere).lower()}")
    page.evaluate(_WATCH)
    act()
    page.wait_for_timeout(300)
    driver.settle(page)
    marks = page.evaluate("window.marks")
    return Response(marks.get("done"), marks.get("progress"), marks.get("provisional"))


def drag(page: Page, key: str, steps: int) -> None:
    """Drag a keyed slider's thumb by whole steps, and let go."""
    control = driver.keyed(page, key)
    control.scroll_into_view_if_needed()
    thumb = control.locator("input").first.evaluate(
        """input => {
            const thumb = input.closest('[style*="left"]');
            const at = thumb.getBoundingClientRect();
            const track = thumb.offsetParent.getBoundingClientRect();
            const step = track.width * input.step / (input.max - input.min);
            return {x: at.x + at.width / 2, y: at.y + at.height / 2, step};
        }"""
    )
    page.mouse.move(thumb["x"], thumb["y"])
    page.mouse.down()
    page.mouse.move(thumb["x"] + steps * thumb["step"], thumb["y"], steps=2)
    page.wait_for_timeout(50)
    page.mouse.up()

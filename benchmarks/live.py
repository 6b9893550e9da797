"""How soon the Model page answers, as a ratio to a bare Streamlit page in the same run."""

import json
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.binary_cohorts import load
from benchmarks.harness import duration, print_markdown
from benchmarks.stopwatch import Response, drag, respond
from tests.browser import driver
from wardlight.core.figures import performance
from wardlight.core.figures.ranking import relief_bars
from wardlight.core.fitting.training_set import TrainingSet, ranked, select
from wardlight.core.models.catalogue import CATALOGUE
from wardlight.core.recipe import Recipe
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.study import Study
from wardlight.core.work import Cancelled, cancellable
from wardlight.data.examples import EXAMPLES
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort

HEADER = ("Action", "Time", "Ratio", "Target")
BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
# The bare page gets the dashboard's own speed settings.
BARE += ["--server.address=127.0.0.1", "--server.fileWatcherType=none"]
BARE += ["--runner.postScriptGC=false", "--browser.gatherUsageStats=false"]

# Model, a choice to make first, the slider to move, the way to move it, and whether it is heavy.
CHANGES = [
    ("logistic", None, "penalty", 3, False),
    ("svm", None, "C", 3, False),
    ("grnn", None, "spread", 5, False),
    ("rbf", None, "spread", 5, False),
    *(
        ("ensemble", ("method", method), "splits", 1, False)
        for method in ("gentleboost", "adaboost", "bag")
    ),
    # On 80 rows, its small samples are fitted before they run out of splits.
    ("ensemble", ("method", "rusboost"), "trees", -1, False),
    *(
        ("ensemble", ("method", method), "splits", 1, True)
        for method in ("lpboost", "totalboost", "robustboost")
    ),
    *(
        ("mlp", ("trainer", trainer), "hidden_units", 1, True)
        for trainer in ("lm", "br", "scg", "adam")
    ),
]


def row(action: str, seconds: float, floor: float, target: float) -> list[str]:
    verdict = "met" if seconds / floor <= target else "**missed**"
    return [action, duration(seconds), f"{seconds / floor:.1f}×", f"{target:g}×, {verdict}"]


def typical(responses: list[Response], *marks: str) -> float:
    """The median time to the first of `marks`, among responses that showed one of them."""
    shown = (list(filter(None, (getattr(one, mark) for mark in marks))) for one in responses)
    return median([min(times) for times in shown if times] or [float("nan")])


def drags(page: Page, key: str, steps: list[int]) -> list[Response]:
    return [respond(page, partial(drag, page, key, step)) for step in steps]


def draw_bare_figures(path: Path) -> None:
    sample = EXAMPLES["simulated"].load().sample
    weights, names = TrainingSet(sample).relief(), [feature.name for feature in sample.features]
    settings = []
    for model in ("logistic", "grnn"):
        evaluation = Study(sample).evaluate(Recipe.of(model, "binary"))
        held_out = evaluation.held_out
        figures = [
            performance.confusion_matrix(evaluation.confusion(Threshold()), sample.outcome, 225),
            performance.risk_distribution(held_out, evaluation.event_rate, 225),
            relief_bars(names, weights, select(weights, "all"), ranked(weights)[:8], 225),
            performance.roc_curves({"Model": held_out}),
            performance.calibration_plot(held_out),
            performance.precision_recall_curve(held_out),
            performance.decision_curves({"Model": held_out}),
        ]
        settings.append([json.loads(figure.to_json()) for figure in figures])
    path.write_text(json.dumps(settings))


def start_time(
    browser: Browser, log: Path, command: list[str] | None, env: dict[str, str]
) -> float:
    started = time.perf_counter()
    with (
        driver.serve(log, command, env, cwd=log.parent) as server,
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(server.url)
        page.wait_for_function(
            "() => document.querySelector('.st-key-metrics [data-testid=stMetric]')"
            " && document.querySelector('.js-plotly-plot .heatmaplayer .hm')",
            timeout=driver.TIMEOUT_MS,
        )
        return time.perf_counter() - started


def settings_changed(page: Page, tries: int) -> Iterator[tuple[str, bool, list[Response]]]:
    for model, choice, slider, step, is_heavy in CHANGES:
        driver.choose(page, "model", CATALOGUE[model].title)
        name = CATALOGUE[model].title
        if choice:
            key, value = choice
            name = next(p for p in CATALOGUE[model].hyperparameters if p.key == key).choices[value]
            driver.choose(page, f"{model}_{key}", name)
        responses = drags(page, f"{model}_{slider}", [step] * tries)
        drags(page, f"{model}_{slider}", [-step * tries])
        yield name, is_heavy, responses
    # It has no hyperparameter, so choosing it is the change.
    driver.keyed(page, "model").locator("input").fill(CATALOGUE["recommended"].title)
    yield "Recommended", True, [respond(page, page.get_by_role("option").first.click)]


def setting_row(
    name: str, is_heavy: bool, responses: list[Response], floor: float, target: float
) -> list[str]:
    if is_heavy:
        return row(f"{name}, first folds", typical(responses, "provisional", "done"), floor, 2)
    return row(name, typical(responses, "done"), floor, target)


def open_file(page: Page, path: Path, outcome: str, event: str = "") -> None:
    driver.go_to(page, "Cohort")
    driver.upload(page, "cohort_file", path)
    driver.predict(page, outcome)
    if event:
        driver.choose(page, "event", event)
    if driver.keyed(page, "worse").count():
        page.get_by_text("Higher is worse").click()
        driver.settle(page)
    driver.confirm(page)
    driver.go_to(page, "Model")


def in_turns(
    action: str, bare: Page, like: str, page: Page, slider: str, steps: list[int]
) -> Iterator[list[str]]:
    """Beside the bare page's slider `like`, move for move: 1.5× is within the machine's drift."""
    turns = [
        drags(bare, like, [(-1) ** turn]) + drags(page, slider, [step])
        for turn, step in enumerate(steps)
    ]
    floor, ours = (typical(list(responses), "done") for responses in zip(*turns, strict=True))
    yield [f"Bare page: a {like}, in turns with the next", duration(floor), "", ""]
    yield row(action, ours, floor, 1.5)


def small_cohort(page: Page, bare: Page, folder: Path, floor: float) -> Iterator[list[str]]:
    simulated_cohort(80).to_csv(folder / "simulated.csv", index=False)
    open_file(page, folder / "simulated.csv", OUTCOME, EVENT)
    yield from in_turns("Move the threshold", bare, "threshold", page, "threshold", [2] * 19)
    drags(page, "logistic_penalty", [8])
    again = "Return to settings already tried"
    yield from in_turns(again, bare, "setting", page, "logistic_penalty", [-8, 8] * 9 + [-8])
    for name, is_heavy, responses in settings_changed(page, 3):
        yield setting_row(f"80 × 52: {name}", is_heavy, responses, floor, 1.5)
    driver.choose(page, "model", CATALOGUE["logistic"].title)
    titles = ("Cohort", "Features", "Compare", "Triage", "Report", "Learn", "Model")
    links = {title: page.get_by_test_id("stTopNavLink").filter(has_text=title) for title in titles}
    tours = [
        [respond(page, link.click, anywhere=True) for link in links.values()] for _ in range(3)
    ]
    for title, responses in zip(titles, zip(*tours, strict=True), strict=True):
        yield row(f"Switch to {title}", typical(list(responses), "done"), floor, 3)


def tongji(page: Page, floor: float) -> Iterator[list[str]]:
    driver.go_to(page, "Cohort")
    driver.choose(page, "example", EXAMPLES["tongji"].title)
    driver.go_to(page, "Model")
    for name, is_heavy, responses in settings_changed(page, 2):
        yield setting_row(f"Tongji: {name}", is_heavy, responses, floor, 2)


def gusto(page: Page, floor: float) -> Iterator[list[str]]:
    open_file(page, Path(os.environ["WARDLIGHT_DATA"]) / "gusto.csv", "day30")
    responses = drags(page, "logistic_penalty", [3, 3, 3])
    yield row("GUSTO: progress", typical(responses, "progress"), floor, 2)
    for action, mark in (("early folds", "provisional"), ("all folds", "done")):
        yield [f"GUSTO: {action}, logistic", duration(typical(responses, mark)), "", ""]
    sample = load("gusto")
    for model, choice, *_ in [*CHANGES, ("recommended", None)]:
        recipe = Recipe.of(model, "binary", dict([choice] if choice else []))
        seconds = time_to_cancel(Study(sample), recipe)
        verdict = "1 s, met" if seconds <= 1 else "1 s, **missed**"
        yield [f"GUSTO: cancel {choice[1] if choice else model}", duration(seconds), "", verdict]


def time_to_cancel(study: Study, recipe: Recipe) -> float:
    """From cancelling, well into the work, until this process has stopped computing."""
    cancel = threading.Event()

    def work() -> None:
        with suppress(Cancelled), cancellable(cancel):
            study.evaluate(recipe)

    threading.Thread(target=work).start()
    time.sleep(1.5)
    cancel.set()
    cancelled, used = time.perf_counter(), -1.0
    while time.process_time() - used > 0.005:
        used = time.process_time()
        time.sleep(0.03)
    return time.perf_counter() - cancelled


def starts(browser: Browser, folder: Path) -> Iterator[list[str]]:
    start = partial(start_time, browser, folder / "start.log")
    pairs = [(start(BARE, {}), start(None, {})) for _ in range(3)]
    floor, ours = (median(times) for times in zip(*pairs, strict=True))
    yield ["Bare page: start", duration(floor), "", ""]
    yield row("Start to first results", ours, floor, 1.5)
    first = start(None, {"NUMBA_CACHE_DIR": str(folder / "nothing compiled")})
    yield row("The very first start", first, floor, 4)


@contextmanager
def bare_page(browser: Browser, folder: Path) -> Iterator[Page]:
    draw_bare_figures(folder / "figures.json")
    with (
        driver.serve(folder / "bare.log", BARE, cwd=folder) as server,
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(server.url)
        driver.settle(page)
        yield page


def bare_time(bare: Page, slider: str) -> float:
    return typical(drags(bare, slider, [1] * 19), "done")


def rows(browser: Browser, folder: Path, parts: list[str]) -> Iterator[list[str]]:
    with bare_page(browser, folder) as bare, driver.serve(folder / "server.log") as server:
        floor = bare_time(bare, "setting")
        yield ["Bare page: a setting", duration(floor), "", ""]
        measures = {
            "small": lambda page: small_cohort(page, bare, folder, floor),
            "tongji": lambda page: tongji(page, floor),
            "gusto": lambda page: gusto(page, floor),
        }
        for part in (part for part in parts if part in measures):
            page = driver.visit(browser, server.url)
            yield from measures[part](page)
            page.context.close()
    if "start" in parts:
        yield from starts(browser, folder)


def main(parts: list[str] | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder, driver.chromium() as browser:
        measured = rows(browser, Path(folder), parts or ["small", "tongji", "gusto", "start"])
        print_markdown("From releasing a control to the changed page", HEADER, measured)


if __name__ == "__main__":
    main(sys.argv[1:])

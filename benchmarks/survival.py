"""Time to event: Cox regression, the recommended model and the live controls, beside their peers.

python -m benchmarks.survival [cox] [brier] [speed] [live] [server]

The peers keep their default settings. scikit-survival is GPL, so only benchmarks may import it.
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import psutil
from lifelines import CoxPHFitter
from playwright.sync_api import Page
from sksurv import datasets
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from benchmarks import live
from benchmarks.harness import best_time, duration, print_markdown
from tests.browser import driver
from tests.browser.wire import WireVisitor
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.follow_up import EVENT, FollowUp, Horizon
from wardlight.core.models.base import TrainingData
from wardlight.core.models.catalogue import CATALOGUE
from wardlight.core.models.cox import Cox
from wardlight.core.recipe import Recipe
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data import simulated
from wardlight.data.examples import EXAMPLES

KIND = "time-to-event"
COX_SIZES = ((300, 11), (3_000, 30), (30_000, 30), (100_000, 30))
# Each peer grows 100 trees by default, at a steady cost for each.
TREES, TREES_TIMED = 100, 3
PEERS: dict[str, Callable[..., Any]] = {
    "Forest": partial(RandomSurvivalForest, random_state=0),
    "Boosting": partial(GradientBoostingSurvivalAnalysis, random_state=0),
}


def sample_of(findings: pd.DataFrame, time: Any, event: Any, horizon: float) -> Dataset:
    X = pd.get_dummies(findings, drop_first=True).to_numpy(float)
    follow_up = FollowUp(np.asarray(time, float), np.asarray(event, np.int64), horizon)
    outcome = Outcome("event", KIND, "Event", "None", horizon=Horizon(horizon, ("time",)))
    features = tuple(Feature(f"x{place}") for place in range(X.shape[1]))
    return Dataset(X, 1.0 * follow_up.had_event, np.arange(len(X)), features, outcome, follow_up)


def simulate(rows: int, columns: int) -> Dataset:
    """About 70% have the event, on whole days."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    event = random.exponential(400 * np.exp(-X @ random.normal(0, columns**-0.5, columns)))
    lost = random.exponential(1100, rows)
    return sample_of(pd.DataFrame(X), np.ceil(np.minimum(event, lost)), event <= lost, 365)


def real_cohorts() -> Iterator[tuple[str, Dataset]]:
    if folder := os.environ.get("WARDLIGHT_DATA"):
        frame = pd.read_csv(Path(folder) / "heart_failure.csv")
        time, event = frame.pop("Time"), frame.pop("Death_Event")
        yield "heart_failure", sample_of(frame, time, event, 180)
    horizons = {"gbsg2": 1095, "whas500": 730, "veterans_lung_cancer": 90, "aids": 270}
    for name, horizon in horizons.items():
        findings, outcome = getattr(datasets, f"load_{name}")()
        event, time = (outcome[field] for field in outcome.dtype.names)
        yield name, sample_of(findings, time, event, horizon)


def for_peer(sample: Dataset) -> tuple[Floats, Any]:
    assert sample.follow_up is not None
    return sample.X, Surv.from_arrays(sample.follow_up.ending == EVENT, sample.follow_up.time)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def cox_rows() -> Iterator[list[str]]:
    for place, (rows, columns) in enumerate(COX_SIZES):
        sample = simulate(rows, columns)
        X, y = for_peer(sample)
        data, frame = TrainingData(X, sample.y, None, sample.follow_up), pd.DataFrame(X)
        frame = frame.assign(time=y["time"], event=y["event"])
        ours, (line, _) = best_time(partial(Cox(0.0).train, data))
        shrunk, _ = best_time(partial(Cox().train, data))
        first, fitted = best_time(
            partial(CoxPHFitter().fit, frame, "time", "event"), warm_up=not place
        )
        second, _ = best_time(
            partial(CoxPHSurvivalAnalysis(ties="efron").fit, X, y), warm_up=not place
        )
        gap, ratio = (
            np.abs(line.weights - fitted.params_).max(),
            min(first, second) / max(ours, shrunk),
        )
        times = map(duration, (ours, shrunk, first, second))
        yield [
            f"{rows:,} × {columns}",
            *times,
            f"{gap:.0e}",
            f"{ratio:.1f}×",
            f"3×, {verdict(ratio >= 3)}",
        ]


def brier_rows() -> Iterator[list[str]]:
    """On the same five folds, with the same weights."""
    scores = []
    for name, sample in real_cohorts():
        assert sample.follow_up is not None
        study, horizon = Study(sample, Validation(folds=5)), sample.follow_up.horizon
        row = [
            study.evaluate(Recipe.of(model, KIND)).overall["brier"].value
            for model in ("recommended", "cox")
        ]
        for peer in PEERS.values():
            risks = np.empty(len(sample))
            for split in study.splits.each:
                fitted = peer().fit(*for_peer(sample.take(split.training(len(sample)))))
                curves = fitted.predict_survival_function(sample.X[split.test])
                risks[split.test] = [1 - curve(horizon) for curve in curves]
            row.append(float(np.average((risks - sample.y) ** 2, weights=sample.weights)))
        scores.append(row)
        yield [name, f"{len(sample):,}", f"{horizon:,}", *(f"{each:.4f}" for each in row), ""]
    means = [fmean(column) for column in zip(*scores, strict=True)]
    yield ["Mean", "", "", *(f"{each:.4f}" for each in means), verdict(means[0] <= min(means[2:]))]


def speed_rows() -> Iterator[list[str]]:
    sample, recipe = simulate(9_000, 30), Recipe.of("recommended", KIND)
    ours, _ = best_time(lambda: fit(recipe, TrainingSet(sample)))
    for name, peer in PEERS.items():
        few, _ = best_time(
            partial(peer(n_estimators=TREES_TIMED).fit, *for_peer(sample)), warm_up=False
        )
        one, _ = best_time(partial(peer(n_estimators=1).fit, *for_peer(sample)), warm_up=False)
        theirs = one + (few - one) * (TREES - 1) / (TREES_TIMED - 1)
        ratio = theirs / ours
        yield [
            name,
            duration(ours),
            duration(theirs),
            f"{ratio:.0f}×",
            f"20×, {verdict(ratio >= 20)}",
        ]


def control_times(page: Page, path: Path, is_timed: bool) -> dict[str, float]:
    driver.go_to(page, "Cohort")
    driver.upload(page, "cohort_file", path)
    driver.predict(page, "died")
    if is_timed:
        driver.click(page, "he risk by")
    driver.confirm(page)
    driver.go_to(page, "Model")
    moves = {}
    for model, slider in (("svm", "svm_C"), ("logistic", "logistic_penalty")):
        driver.choose(page, "model", CATALOGUE[model].title)
        moves[f"{CATALOGUE[model].title}: a setting"] = live.drags(page, slider, [1] * 5)
    moves["The threshold"] = live.drags(page, "threshold", [1] * 5)
    moves["The horizon, beside a binary setting"] = (
        live.drags(page, "horizon", [-1] * 3) if is_timed else [*moves.values()][1]
    )
    return {name: live.typical(responses, "done") for name, responses in moves.items()}


def live_rows() -> Iterator[list[str]]:
    frame = simulated.simulated_cohort(400, outcome=simulated.STATUS)
    frame["died"] = 1 * (frame.pop(simulated.STATUS) == simulated.DIED)
    with tempfile.TemporaryDirectory() as name, driver.chromium() as browser:
        folder, times = Path(name), []
        frame.to_csv(folder / "timed.csv", index=False)
        frame.drop(columns=simulated.FOLLOW_UP).to_csv(folder / "binary.csv", index=False)
        with driver.serve(folder / "server.log") as server:
            for file in ("binary", "timed"):
                page = driver.visit(browser, server.url)
                times.append(control_times(page, folder / f"{file}.csv", file == "timed"))
                page.context.close()
    for control, binary in times[0].items():
        ratio = times[1][control] / binary
        both = map(duration, (binary, times[1][control]))
        yield [control, *both, f"{ratio:.2f}×", f"2×, {verdict(ratio <= 2)}"]


def server_rows() -> Iterator[list[str]]:
    times = []
    with tempfile.TemporaryDirectory() as folder, driver.serve(Path(folder) / "log") as server:
        process = psutil.Process(server.process.pid)
        for key, slider in (("simulated", "logistic_penalty"), ("simulated_survival", "horizon")):
            with WireVisitor(server.url) as visitor:
                visitor.go_to("cohort")
                visitor.choose("example", EXAMPLES[key].title)
                visitor.go_to("")
                _, first, *stops = visitor.widget(slider).options
                visitor.choose_all(slider, first)  # loads what the change needs
                before = sum(process.cpu_times()[:2])
                for stop in stops:
                    visitor.choose_all(slider, stop)
                times.append((sum(process.cpu_times()[:2]) - before) / len(stops))
    ratio = times[1] / times[0]
    yield [*map(duration, times), f"{ratio:.1f}×", f"2×, {verdict(ratio <= 2)}"]


PARTS: dict[str, tuple[str, tuple[str, ...], Callable[[], Iterator[list[str]]]]] = {
    "cox": (
        "Cox regression; the ratio is of the faster peer to the slower of our two",
        (
            *("Simulated rows", "No penalty", "Penalty from the data", "lifelines"),
            *("scikit-survival", "Largest gap in a coefficient", "Ratio", "Target"),
        ),
        cox_rows,
    ),
    "brier": (
        "Brier score at the horizon, by five-fold cross-validation",
        ("Cohort", "Rows", "Horizon, days", "Recommended", "Cox", *PEERS, "Target"),
        brier_rows,
    ),
    "speed": (
        f"One fit to 9,000 × 30; a peer's time for {TREES} trees is extended in a straight line "
        f"from its times for 1 and {TREES_TIMED}",
        ("Peer", "Recommended model", "Its time", "Ratio", "Target"),
        speed_rows,
    ),
    "live": (
        "A changed control on the Model page, on 400 simulated patients",
        ("Control", "Binary", "Time to event", "Ratio", "Target"),
        live_rows,
    ),
    "server": (
        "The server's processor time for one change, on 400 simulated patients",
        ("A binary setting", "The horizon", "Ratio", "Target"),
        server_rows,
    ),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        title, header, rows = PARTS[part]
        print_markdown(title, header, rows())

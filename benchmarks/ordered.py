"""Ordered levels: the recommended model's accuracy, proportional odds' speed, and the page's.

python -m benchmarks.ordered [accuracy] [speed] [page]
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from statsmodels.miscmodels.ordinal_model import OrderedModel

from benchmarks.harness import best_time, duration, print_markdown
from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset, Feature, Outcome
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import ReadOptions
from wardlight.core.models.base import TrainingData
from wardlight.core.models.catalogue import CATALOGUE
from wardlight.core.models.proportional_odds import ProportionalOdds
from wardlight.core.recipe import Recipe
from wardlight.core.validation.ordinal import ranked_probability_scores
from wardlight.data import simulated

FOLDS = 5
TIMES_FASTER, TIMES_SLOWER = 10, 2
_VITALS = ["SBP", "DBP", "HR", "RR", "BT", "Saturation"]


@dataclass(frozen=True)
class Cohort:
    name: str
    sample: Dataset
    fold: Ints  # the patient's number, in order of first appearance, modulo FOLDS
    published: float  # the least score of the peers, a random forest's


def _cohort(name: str, frame: pd.DataFrame, y: Any, patients: Ints, published: float) -> Cohort:
    levels = tuple(map(str, range(int(y.max()) + 1)))
    features, outcome = tuple(map(Feature, frame)), Outcome(name, "ordered", levels=levels)
    sample = Dataset(frame.to_numpy(float), y.to_numpy(float), patients, features, outcome)
    return Cohort(name, sample, patients % FOLDS, published)


def _read(name: str, options: ReadOptions) -> pd.DataFrame:
    return read_table(
        (Path(os.environ["WARDLIGHT_DATA"]) / name).read_bytes(), name, options
    ).values


def ktas() -> Cohort:
    table = _read("ktas.csv", ReadOptions())
    names = ["Group", "Sex", "Age", "Patients number per hour", "Injury", "Mental", "Pain"]
    frame = table[[*names, "NRS_pain", *_VITALS]].astype(float)
    frame.loc[frame["Pain"] == 0, "NRS_pain"] = 0
    for mode in range(1, 5):
        frame[f"Arrival mode {mode}"] = table["Arrival mode"].astype(float) == mode
    for name in ("Saturation", "SBP"):
        frame[f"{name} missing"] = frame[name].isna()
    return _cohort("KTAS", frame, 5 - table["KTAS_expert"], np.arange(len(frame)), 0.0894)


def ctg() -> Cohort:
    table = _read("CTG.xls", ReadOptions(sheet="Raw Data")).dropna(subset="NSP")
    frame = table.loc[:, slice("LB", "Tendency")].drop(columns="DR")
    return _cohort("CTG", frame, table["NSP"] - 1, pd.factorize(table["FileName"])[0], 0.0366)


def _prepared(cohort: Cohort) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For each fold: the training rows filled and standardised, their levels, and the rest."""
    X, y = cohort.sample.X, cohort.sample.y
    for tested in (cohort.fold == k for k in range(FOLDS)):
        filled = np.where(np.isnan(X), np.nanmedian(X[~tested], axis=0), X)
        scaled = (filled - filled[~tested].mean(axis=0)) / filled[~tested].std(axis=0)
        yield scaled[~tested], y[~tested], scaled[tested]


def _score(cohort: Cohort, chances: list[Floats]) -> float:
    y = cohort.sample.y[np.argsort(cohort.fold, kind="stable")]
    return float(ranked_probability_scores(y, np.vstack(chances)).mean())


def _ours(cohort: Cohort, model: str) -> float:
    sample, recipe, chances = cohort.sample, Recipe.of(model, "ordered"), []
    for tested in (cohort.fold == k for k in range(FOLDS)):
        fitted = fit(recipe, TrainingSet(sample, np.flatnonzero(~tested))).model
        chances.append(fitted.predict(sample.X[tested]))
    return _score(cohort, chances)


def accuracy(cohort: Cohort) -> list[str]:
    multinomial, forest = (
        _score(cohort, [peer.fit(X, y).predict_proba(rest) for X, y, rest in _prepared(cohort)])
        for peer in (LogisticRegression(max_iter=1000), RandomForestClassifier(200, random_state=0))
    )
    ours, target = _ours(cohort, "recommended"), min(cohort.published, multinomial, forest)
    scores = (multinomial, forest, _ours(cohort, "logistic"), ours)
    verdict = f"{target:.4f}, {'met' if ours <= target else '**missed**'}"
    return [cohort.name, *(f"{score:.4f}" for score in scores), verdict]


def speed(cohort: Cohort) -> list[str]:
    folds = list(_prepared(cohort))

    def ours(penalty: float | None) -> None:
        for X, y, _ in folds:
            ProportionalOdds(penalty).train(TrainingData(X, y))

    def theirs() -> None:
        with warnings.catch_warnings(action="ignore"):
            for X, y, _ in folds:
                OrderedModel(y, X, distr="logit").fit(method="bfgs", maxiter=1000, disp=False)

    peer = best_time(theirs, warm_up=False)[0]
    plain, tuned = (best_time(partial(ours, penalty))[0] for penalty in (1e-6, None))
    verdict = f"{TIMES_FASTER}×, {'met' if peer / tuned >= TIMES_FASTER else '**missed**'}"
    times = map(duration, (peer, plain, tuned))
    return [cohort.name, *times, f"{peer / plain:,.0f}× and {peer / tuned:,.0f}×", verdict]


def page_rows() -> Iterator[list[str]]:
    """KTAS has five levels, and so four cuts. Its binary twin is levels 1 to 3 against the rest."""
    from benchmarks.live import drags, typical
    from tests.browser import driver

    cohort = ktas()
    frame = pd.DataFrame(cohort.sample.X, columns=[each.name for each in cohort.sample.features])
    few = simulated.simulated_cohort(300, outcome=simulated.SEVERITY)
    mildest = few[simulated.SEVERITY] == simulated.LEVELS[0]
    files = {
        "KTAS, 5 levels": (frame, cohort.sample.y, cohort.sample.y >= 2),
        "Simulated, 300 patients": (
            few.drop(columns=simulated.SEVERITY),
            few[simulated.SEVERITY].map(simulated.LEVELS.index),
            ~mildest,
        ),
    }
    changes = [("logistic", "threshold", 2), ("logistic", "logistic_penalty", 3)]
    changes += [("svm", "svm_C", 1), ("ensemble", "ensemble_splits", 1)]

    def timed(page: Any, path: Path, is_ordered: bool) -> list[float]:
        driver.go_to(page, "Cohort")
        driver.upload(page, "cohort_file", path)
        driver.predict(page, "Outcome")
        if is_ordered:
            driver.click(page, "Ordered levels, and")
        elif driver.keyed(page, "event").count():
            driver.choose(page, "event", "1")
        driver.confirm(page)
        driver.go_to(page, "Model")
        times = []
        for model, slider, step in changes:
            driver.choose(page, "model", CATALOGUE[model].title)
            times.append(typical(drags(page, slider, [step] * 3), "done"))
        return times

    with tempfile.TemporaryDirectory() as name, driver.chromium() as browser:
        path = Path(name) / "cohort.csv"
        with driver.serve(Path(name) / "server.log") as server:
            for title, (findings, levels, event) in files.items():
                sides = []
                for outcome in (event, levels):
                    findings.assign(Outcome=np.asarray(outcome, int)).to_csv(path, index=False)
                    page = driver.visit(browser, server.url)
                    sides.append(timed(page, path, outcome is levels))
                    page.context.close()
                for (_, slider, _), binary, ours in zip(changes, *sides, strict=True):
                    met = "met" if ours / binary <= TIMES_SLOWER else "**missed**"
                    times = (duration(binary), duration(ours), f"{ours / binary:.1f}×")
                    yield [title, slider.replace("_", ": "), *times, f"{TIMES_SLOWER}×, {met}"]


def main(parts: list[str]) -> None:
    def each(row: Callable[[Cohort], list[str]]) -> Iterator[list[str]]:
        return (row(load()) for load in (ktas, ctg))

    if "accuracy" in parts:
        header = ("Cohort", "Multinomial", "Forest", "Proportional odds", "Recommended", "Target")
        print_markdown("Ranked probability score, over five folds", header, each(accuracy))
    if "speed" in parts:
        header = ("Cohort", "statsmodels", "Ours", "Choosing its penalty", "Ratios", "Target")
        print_markdown("Proportional odds, five fits", header, each(speed))
    if "page" in parts:
        header = ("Cohort", "Control", "Binary", "Ordered", "Ratio", "Target")
        print_markdown("From releasing a control to the changed page", header, page_rows())


if __name__ == "__main__":
    main(sys.argv[1:] or ["accuracy", "speed", "page"])

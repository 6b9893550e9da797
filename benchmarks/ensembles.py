"""Tree ensembles beside their peers, with the same trees, leaves, bins and learning rate.

Each time covers the whole of `fit`, binning included, and scoring the held-out rows. Where one
side stops early, a second row gives the time per tree.
"""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.datasets import TrainTest, datasets, simulated
from benchmarks.harness import (
    THREADS,
    Row,
    Timing,
    best_time,
    duration,
    held_out_auroc,
    print_markdown,
    print_table,
)
from wardlight.core.models.catalogue import resolve
from wardlight.core.models.trees.adaboost import AdaBoostM1
from wardlight.core.models.trees.bag import Bag
from wardlight.core.models.trees.binning import BINS, EXACT_ROWS
from wardlight.core.models.trees.entry import ENTRY
from wardlight.core.models.trees.gentleboost import GentleBoost
from wardlight.core.models.trees.rusboost import RUSBoost

TREES, SPLITS = 100, 5
RATE = 0.1
MOST_PER_TREE = 5  # times AdaBoostM1's


def _time(make: Callable, data: TrainTest, *, warm_up: bool) -> tuple[Timing, int]:
    """Also the trees grown, since a booster may stop early."""

    def run():
        model = make().fit(data.X, data.y)
        if hasattr(model, "decision_function"):
            return model, model.decision_function(data.X_test)
        return model, model.predict_proba(data.X_test)[:, 1]

    seconds, (model, scores) = best_time(run, warm_up=warm_up)
    if hasattr(model, "diagnostics_"):
        grown = model.diagnostics_.facts["Trees grown"]
    else:
        grown = len(model.estimators_) if hasattr(model, "estimators_") else model.n_iter_
    return Timing(seconds, held_out_auroc(data, scores)), grown


def _pairs(rows: int) -> Iterator[tuple[Callable, str, Callable, float]]:
    from imblearn.ensemble import RUSBoostClassifier
    from lightgbm import LGBMClassifier
    from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
    from sklearn.tree import DecisionTreeClassifier

    lightgbm = partial(
        LGBMClassifier,
        n_estimators=TREES,
        num_leaves=SPLITS + 1,
        learning_rate=RATE,
        max_bin=rows if rows <= EXACT_ROWS else BINS,
        min_data_in_bin=1,
        min_child_samples=1,
        n_jobs=THREADS,
        verbose=-1,
    )
    boosting = {
        "estimator": DecisionTreeClassifier(max_leaf_nodes=SPLITS + 1),
        "n_estimators": TREES,
        "learning_rate": RATE,
        "random_state": 0,
    }
    adaboost = partial(AdaBoostClassifier, **boosting)
    rusboost = partial(RUSBoostClassifier, **boosting)
    forest = partial(RandomForestClassifier, TREES, n_jobs=THREADS, random_state=0)
    yield partial(GentleBoost, TREES, SPLITS, RATE), "LightGBM", lightgbm, 2
    yield (
        partial(AdaBoostM1, TREES, SPLITS, RATE),
        "scikit-learn",
        adaboost,
        10 if rows <= 80 else 50,
    )
    yield partial(RUSBoost, TREES, SPLITS, RATE), "imbalanced-learn", rusboost, 10
    yield partial(Bag, TREES), "scikit-learn's forest", forest, 5


def peer_rows() -> Iterator[Row]:
    for data in datasets(most_rows=50_000):
        for ours, name, theirs, target in _pairs(len(data.y)):
            task = type(ours()).__name__
            mine, my_trees = _time(ours, data, warm_up=True)
            peer, peer_trees = _time(theirs, data, warm_up=False)
            if my_trees == peer_trees:
                yield Row(task, data.label, name, mine, peer, target)
                continue
            stopped = f"{task}, {my_trees} trees to the peer's {peer_trees}"
            yield Row(stopped, data.label, name, mine, peer, target)
            each = Timing(mine.seconds / my_trees), Timing(peer.seconds / peer_trees)
            yield Row(f"{task}, per tree", data.label, name, *each, target)


def per_tree_rows() -> Iterator[list[str]]:
    """The methods that have no peer, with trees of 5 splits, against our AdaBoostM1."""
    data = simulated(375)
    paper = {preset.settings["method"]: preset.settings for preset in ENTRY.presets}
    for label in ("The paper's", "Default"):
        baseline = None
        for method in ("adaboost", "lpboost", "totalboost", "robustboost"):
            chosen = {"method": method, "splits": SPLITS} if label == "Default" else paper[method]
            (member,) = ENTRY.build(resolve(ENTRY.name, chosen, "binary"), "binary", 0)
            seconds, model = best_time(partial(member.estimator.fit, data.X, data.y))
            grown = model.diagnostics_.facts["Trees grown"]
            baseline = baseline or seconds / grown
            ratio = seconds / grown / baseline
            verdict = f"{MOST_PER_TREE}×, {'met' if ratio <= MOST_PER_TREE else '**missed**'}"
            yield [
                type(model).__name__,
                label,
                str(grown),
                duration(seconds / grown),
                f"{held_out_auroc(data, model.decision_function(data.X_test)):.3f}",
                f"{ratio:.1f}×",
                "" if method == "adaboost" else verdict,
            ]


def main() -> None:
    print_table("Tree ensembles", peer_rows())
    print_markdown(
        "Ensembles without a peer, on 375 simulated rows × 52",
        ("Method", "Settings", "Trees", "Time per tree", "AUROC", "Against AdaBoostM1", "At most"),
        per_tree_rows(),
    )


if __name__ == "__main__":
    main()

"""The GRNN beside pyGRNN, and what each kernel model costs at its defaults."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.datasets import TrainTest, datasets
from benchmarks.harness import Row, duration, measure, print_markdown, print_table
from wardlight.core.arrays import Floats
from wardlight.core.models.kernels.functions import radius
from wardlight.core.models.kernels.grnn import (
    CLASSIFIER_SPREAD,
    MOST_CENTRES,
    GRNNClassifier,
    GRNNRegressor,
)
from wardlight.core.models.kernels.rbf import RBFClassifier
from wardlight.core.models.kernels.svm import SVMClassifier

DEFAULTS = {
    "RBF network": RBFClassifier(),
    "GRNN": GRNNClassifier(),
    "SVM, linear": SVMClassifier("linear"),
    "SVM, polynomial": SVMClassifier("polynomial"),
    "SVM, RBF": SVMClassifier("rbf"),
}


def ours(model: Any, data: TrainTest) -> Floats:
    return model.fit(data.X, data.y).decision_function(data.X_test)


def our_grnn(spread: float, data: TrainTest) -> Floats:
    """The regressor on 0s and 1s, since pyGRNN has no classifier."""
    return GRNNRegressor(spread).fit(data.X, data.y).predict(data.X_test)


def pygrnn(spread: float, data: TrainTest) -> Floats:
    from pyGRNN import GRNN

    # It switches off NumPy's warnings for everyone.
    with np.errstate():
        return GRNN(sigma=spread, calibration="None").fit(data.X, data.y).predict(data.X_test)


def beside_pygrnn() -> Iterator[Row]:
    """At sizes where we too keep every row."""
    for data in datasets(MOST_CENTRES):
        spread = CLASSIFIER_SPREAD * radius(data.X)
        mine = measure(partial(our_grnn, spread), data)
        yield Row("GRNN", data.label, "pyGRNN", mine, measure(partial(pygrnn, spread), data), 2)


def at_defaults() -> Iterator[list[str]]:
    for index, data in enumerate(datasets(100_000)):
        timings = [
            measure(partial(ours, model), data, warm_up=index == 0) for model in DEFAULTS.values()
        ]
        yield [data.label, *(f"{duration(t.seconds)} ({t.auroc:.3f})" for t in timings)]


def main() -> None:
    print_table("GRNN: fit and score", beside_pygrnn())
    title = "Kernel models at their defaults: fit and score (held-out AUROC)"
    print_markdown(title, ["Data", *DEFAULTS], at_defaults())


if __name__ == "__main__":
    main()

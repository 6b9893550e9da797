"""Relief on ranks and classic ReliefF, unsampled, beside fast-select and skrebate."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import TrainTest, datasets
from benchmarks.harness import THREADS, Row, Timing, best_time, held_out_auroc, print_table
from wardlight.core.arrays import Floats
from wardlight.core.relief import rank_relief_weights, relief_weights
from wardlight.core.relief.classic import NEIGHBOURS
from wardlight.core.relief.ranks import usual_neighbours

# A ranking is judged by a logistic regression on this many of its best features.
KEPT = 10
SKREBATE_MOST_ROWS = 1_000


def ours(weigh: Callable[..., Floats], neighbours: int, data: TrainTest) -> Floats:
    numeric = np.zeros(data.X.shape[1], dtype=bool)
    return weigh(data.X, data.y, numeric, "binary", neighbours, exact=True)


def fast_select(neighbours: int, data: TrainTest) -> Floats:
    from fast_select import ReliefF

    # Every column is a number for both peers, as for us. That is also their quickest path.
    peer = ReliefF(n_neighbors=neighbours, discrete_limit=0, backend="cpu", n_jobs=THREADS)
    return peer.fit(data.X, data.y).feature_importances_


def skrebate(data: TrainTest) -> Floats:
    from skrebate import ReliefF

    peer = ReliefF(n_neighbors=NEIGHBOURS, categorical_threshold=0, n_jobs=THREADS)
    return peer.fit(data.X, data.y).feature_importances_


def timing(
    weigh: Callable[[TrainTest], Floats], data: TrainTest, *, warm_up: bool = True
) -> Timing:
    seconds, weights = best_time(lambda: weigh(data), warm_up=warm_up)
    kept = np.argsort(-weights)[:KEPT]
    model = LogisticRegression(max_iter=1000).fit(data.X[:, kept], data.y)
    return Timing(seconds, held_out_auroc(data, model.decision_function(data.X_test[:, kept])))


def rows() -> Iterator[Row]:
    for index, data in enumerate(datasets()):
        for k in sorted({NEIGHBOURS, usual_neighbours(data.y, "binary")}):
            mine = timing(partial(ours, rank_relief_weights, k), data)
            theirs = timing(partial(fast_select, k), data)
            yield Row(f"On ranks, {k} neighbours", data.label, "fast-select", mine, theirs, 4)
        task = f"Classic, {NEIGHBOURS} neighbours"
        mine = timing(partial(ours, relief_weights, NEIGHBOURS), data)
        theirs = timing(partial(fast_select, NEIGHBOURS), data)
        yield Row(task, data.label, "fast-select", mine, theirs, 4)
        if len(data.y) <= SKREBATE_MOST_ROWS:
            theirs = timing(skrebate, data, warm_up=index == 0)
            yield Row(task, data.label, "skrebate", mine, theirs, 100)


def main() -> None:
    print_table(f"Relief (AUROC of a logistic regression on the top {KEPT} features)", rows())


if __name__ == "__main__":
    main()

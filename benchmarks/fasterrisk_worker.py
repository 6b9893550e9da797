"""FasterRisk's side of a benchmark, at its default settings. See `peer_environment`."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer


def yes_no_items(X, categorical, training):
    """Each category, and each number cut at its training quintiles. Gaps are filled as ours are."""
    items = []
    for column, is_category in zip(X.T, categorical, strict=True):
        known = column[training & ~np.isnan(column)]
        if not len(known):
            continue
        if is_category:
            levels, counts = np.unique(known, return_counts=True)
            filled = np.nan_to_num(column, nan=levels[counts.argmax()])
            items += [filled == level for level in levels[int(len(levels) == 2) :]]
        else:
            filled = np.nan_to_num(column, nan=np.median(known))
            items += [filled > cut for cut in np.unique(np.quantile(known, [0.2, 0.4, 0.6, 0.8]))]
    return np.column_stack([item for item in items if 0 < item[training].mean() < 1]).astype(float)


def held_out_risks(task):
    X, signs = np.array(task["X"], dtype=float), 2 * np.array(task["y"]) - 1
    risks, seconds = [], 0.0
    for test in task["tests"]:
        training = ~np.isin(np.arange(len(X)), test)
        items = yes_no_items(X, task["categorical"], training)
        started = time.process_time()
        optimizer = RiskScoreOptimizer(items[training], signs[training], task["items"])
        optimizer.optimize()
        seconds += time.process_time() - started
        card = RiskScoreClassifier(*optimizer.get_models(model_index=0))
        risks += card.predict_prob(items[test]).tolist()
    return {"risks": risks, "seconds": seconds}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(held_out_risks(json.load(sys.stdin))))

"""PyCaret's side of a benchmark. It runs in PyCaret's environment and imports nothing of ours.

Standard input holds the rows as JSON. The result goes to the file named by the one argument.
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from pycaret.classification import ClassificationExperiment
from sklearn.model_selection import GroupKFold


def frame_of(task):
    """Plain column names, since LightGBM refuses punctuation and would drop out of the race."""
    frame = pd.DataFrame(task["X"], dtype=float).add_prefix("x")
    categories = frame.columns[task["categorical"]].tolist()
    for name in categories:
        frame[name] = frame[name].map("level {:.0f}".format, na_action="ignore").astype(object)
    return frame.assign(y=pd.Series(task["y"]).astype(int)), categories


def race(task):
    frame, categories = frame_of(task)
    held_out = frame.index.isin(task["test"])
    patients = pd.Series(task["patients"])[~held_out].reset_index(drop=True)
    groups = patients if patients.duplicated().any() else None
    experiment = ClassificationExperiment()
    # Given `test_data`, it compares on every training row instead of 70% of them.
    experiment.setup(
        frame[~held_out],
        target="y",
        test_data=frame[held_out],
        index=False,
        categorical_features=categories,
        fold=task["folds"],
        n_jobs=task["jobs"],
        session_id=0,
        html=False,
        verbose=False,
        system_log=False,
        fold_strategy="stratifiedkfold" if groups is None else GroupKFold(task["folds"]),
    )
    started = time.perf_counter()
    experiment.compare_models(groups=groups, verbose=False)
    return {"seconds": time.perf_counter() - started, "models": len(experiment.pull())}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(race(json.load(sys.stdin))))

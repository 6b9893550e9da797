"""AutoGluon's side of a benchmark. It runs in its own environment and imports nothing of ours.

Standard input holds the rows as JSON. The result goes to the file named by the one argument.
"""

import json
import sys
import time
from pathlib import Path

# Loaded now, so that importing them is not timed.
import catboost  # noqa: F401
import lightgbm  # noqa: F401
import pandas as pd
import xgboost  # noqa: F401
from autogluon.tabular import TabularPredictor
from sklearn.model_selection import StratifiedGroupKFold

MODELS = ("GBM", "CAT", "XGB", "RF", "XT", "LR")
BAGS = 5


def fit_and_predict(task):
    frame = pd.DataFrame(task["X"], dtype=float).add_prefix("x")
    for name in frame.columns[task["categorical"]]:
        frame[name] = frame[name].map("level {:.0f}".format, na_action="ignore").astype("category")
    held_out = frame.index.isin(task["test"])
    training = frame.assign(y=pd.Series(task["y"]).astype(int))[~held_out].reset_index(drop=True)
    patients = pd.Series(task["patients"])[~held_out]
    if is_grouped := patients.duplicated().any():
        bags = StratifiedGroupKFold(BAGS).split(training, training["y"], patients)
        for bag, (_, rows) in enumerate(bags):
            training.loc[rows, "bag"] = bag
    started = time.process_time()
    predictor = TabularPredictor(
        "y", "binary", "log_loss", verbosity=0, groups="bag" if is_grouped else None
    ).fit(
        training,
        hyperparameters={name: {} for name in MODELS},
        num_bag_folds=BAGS,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    risks = predictor.predict_proba(frame.iloc[task["test"]])[1]
    return {
        "seconds": time.process_time() - started,
        "models": predictor.model_names(),
        "risks": risks.tolist(),
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(fit_and_predict(json.load(sys.stdin))))

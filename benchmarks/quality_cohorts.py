"""The cohorts that the recommended model is developed on, and those that it is reported on.

Nothing may be chosen by its result on the second set.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from lifelines import datasets as lifelines_data
from sksurv import datasets as sksurv_data  # GPL, so only benchmarks may import it

from benchmarks import binary_cohorts
from wardlight.core.dataset import Dataset, Feature, Outcome

# The findings, the time to the event or the end of follow-up, and whether it was the event.
Followed = tuple[pd.DataFrame, pd.Series, pd.Series]


def _from_sksurv(name: str, *known_later: str) -> Followed:
    findings, outcome = getattr(sksurv_data, f"load_{name}")()
    event, time = (pd.Series(outcome[field]) for field in outcome.dtype.names)
    return findings.drop(columns=list(known_later)), time, event


def _from_lifelines(name: str, event: str) -> Followed:
    frame = getattr(lifelines_data, f"load_{name}")()
    time, ending = frame.pop("time"), frame.pop(event)
    return frame, time, ending == 1


# Each with its horizon in days.
_FOLLOWED: dict[str, tuple[Callable[[], Followed], int]] = {
    "gbsg2": (partial(_from_sksurv, "gbsg2"), 1095),
    "whas500": (partial(_from_sksurv, "whas500"), 730),
    "veterans": (partial(_from_sksurv, "veterans_lung_cancer"), 90),
    "aids": (partial(_from_sksurv, "aids"), 270),
    "breast_genes": (partial(_from_sksurv, "breast_cancer"), 1825),
    "flchain": (partial(_from_sksurv, "flchain", "chapter"), 1825),
    "lung": (partial(_from_lifelines, "lung", "status"), 365),
    "kidney_transplant": (partial(_from_lifelines, "kidney_transplant", "death"), 1095),
}
REPORTING = (*_FOLLOWED, "ovarian", "gisby", "cleveland", "ctg")
DEVELOPMENT = tuple(name for name in binary_cohorts.SOURCES if name not in REPORTING)


def load(name: str) -> Dataset:
    """A cohort that was followed up loses the patients whose state at the horizon is unknown."""
    if name not in _FOLLOWED:
        return binary_cohorts.load(name)
    read, horizon = _FOLLOWED[name]
    findings, time, event = read()
    had_event = (event & (time <= horizon)).to_numpy()
    return sample_of(findings, had_event).take(had_event | (time >= horizon).to_numpy())


def sample_of(findings: pd.DataFrame, had_event: np.ndarray) -> Dataset:
    features, columns = [], []
    for name, column in findings.items():
        levels: tuple[str, ...] = ()
        if column.dtype == "category":
            levels = tuple(map(str, column.cat.categories))
            column = column.cat.codes.where(column.notna())
        features.append(Feature(str(name), levels))
        columns.append(column.to_numpy(float))
    outcome, patients = Outcome("event", "binary", "Event", "None"), np.arange(len(findings))
    return Dataset(np.column_stack(columns), 1.0 * had_event, patients, tuple(features), outcome)

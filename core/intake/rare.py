"""Categories so rare that naming one could point to a patient.

They lose their names when the cohort is built, so no model, figure or report can give them away.
"""

import numpy as np
import pandas as pd

from wardlight.core.arrays import Bools, Ints
from wardlight.core.phrases import spelled

FEWEST_PATIENTS = 5
RARE = "(rare categories)"


def common_values(values: pd.Series, patients: Ints) -> dict[str, int]:
    """Each value that enough patients hold to be named, and how many do. Rows do not count."""
    counts = values.value_counts(sort=False)
    if len(patients) and np.bincount(patients).max() > 1:
        codes, distinct = pd.factorize(values)
        pairs = pd.unique((patients * len(distinct) + codes)[codes >= 0])
        holders = pd.Series(np.bincount(pairs % max(len(distinct), 1)), distinct)
        counts = holders.reindex(counts.index, fill_value=0)
    held = counts.to_numpy()
    common = held >= FEWEST_PATIENTS
    names = map(spelled, counts.index.array[common].tolist())
    return dict(zip(names, held[common].tolist(), strict=True))


def is_rare(holds: Bools, patients: Ints) -> bool:
    """Whether too few patients have one of the marked rows."""
    return len(pd.unique(patients[holds])) < FEWEST_PATIENTS

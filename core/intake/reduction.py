"""A stay's several rows to one."""

import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.intake.choices import Reduction

AGGREGATES = {"first": "first", "last": "last", "lowest": "min", "highest": "max", "mean": "mean"}


def reduce_rows(values: pd.DataFrame, stays: Ints, order: Ints, how: Reduction) -> pd.DataFrame:
    """One row for each stay, from the rows in `order`. Blanks are skipped, column by column."""
    kept, groups, every = values.take(order), stays[order], pd.RangeIndex(stays.max(initial=-1) + 1)
    if how in ("first", "last"):
        return kept.groupby(groups).agg(how).reindex(every)
    numeric = kept.select_dtypes(float)
    numbers = numeric.groupby(groups).agg(AGGREGATES[how])
    others = kept.drop(columns=numeric.columns).groupby(groups).first()
    return pd.concat([numbers, others], axis=1)[values.columns].reindex(every)

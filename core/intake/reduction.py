"""Several rows per patient to one."""

import numpy as np
import pandas as pd

from wardlight.core.arrays import Floats, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import Reduction
from wardlight.core.intake.patients import varies_within
from wardlight.core.intake.values import is_date, is_number

AGGREGATES = {"first": "first", "last": "last", "lowest": "min", "highest": "max", "mean": "mean"}


def find_time_column(values: pd.DataFrame, patients: Ints, taken: tuple[str, ...]) -> str:
    """The column that says when a row was taken: it must change within patients."""
    ranked = []
    for place, (label, dtype) in enumerate(values.dtypes.items()):
        name = str(label)
        if name not in taken and (
            dtype.kind == "M" or (dtype.kind == "f" and words.names_time(name))
        ):
            changes = int(varies_within(values[name], patients).sum())
            if changes:
                late = dtype.kind == "M" and words.hindsight_in(name) is not None
                ranked.append((dtype.kind != "M", late, -changes, place, name))
    return min(ranked)[-1] if ranked else ""


def has_clock(times: pd.Series) -> bool:
    """Whether a window in hours means anything for this column."""
    return is_date(times) or words.hours_per_unit(str(times.name)) is not None


def _hours(times: pd.Series, patients: Ints) -> Floats:
    """Hours since the patient's earliest row."""
    if not (is_date(times) or is_number(times)):
        raise WardlightError(f"{times.name} holds neither dates nor numbers, so it gives no time.")
    elapsed = times - times.groupby(patients).transform("min")
    if is_date(times):
        return np.asarray(elapsed.dt.total_seconds() / 3600, dtype=float)
    return np.asarray(elapsed * (words.hours_per_unit(str(times.name)) or 1.0), dtype=float)


def rows_in_order(times: pd.Series | None, patients: Ints, window: float | None) -> Ints:
    """The rows that count, earliest first. Every patient keeps at least one."""
    if times is None:
        return np.arange(len(patients))
    hours = _hours(times, patients)
    dated = pd.Series(~np.isnan(hours))
    # Undated rows above a patient's first dated one are their baseline. Later ones could be
    # from any day, so they come last and fall outside every window.
    baseline = dated.groupby(patients).cumsum().to_numpy() == 0
    hours = np.where(baseline, -1.0, np.where(dated, hours, np.inf))
    order = np.argsort(hours, kind="stable")
    if window is None or not has_clock(times):
        return order
    return order[hours[order] <= window + 1e-9]


def reduce_rows(values: pd.DataFrame, patients: Ints, order: Ints, how: Reduction) -> pd.DataFrame:
    """One row per patient, from the rows in `order`. Blanks are skipped, column by column."""
    kept, groups = values.take(order), patients[order]
    if how in ("first", "last"):
        return kept.groupby(groups).agg(how).reset_index(drop=True)
    numeric = kept.select_dtypes(float)
    numbers = numeric.groupby(groups).agg(AGGREGATES[how])
    others = kept.drop(columns=numeric.columns).groupby(groups).first()
    return pd.concat([numbers, others], axis=1)[values.columns].reset_index(drop=True)

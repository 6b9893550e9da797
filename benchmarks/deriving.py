"""Derived columns on simulated rows, from a typed table to one that holds them, beside pandas."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import best_time, duration, print_markdown
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.columns import resolved, with_derived
from wardlight.core.intake.read import read_table
from wardlight.core.intake.table import Table

TARGET = 2
ROWS_EACH = 5
Work = Callable[[pd.DataFrame], pd.Series]


def simulated(count: int) -> Table:
    """A tenth of each measurement is blank. A patient's height is the same on all their rows."""
    random = np.random.default_rng(0)
    admitted = np.datetime64("2020-01-01") + random.integers(0, 900, count)
    frame = pd.DataFrame(
        {
            "weight": random.normal(78, 12, count).round(1),
            "height": random.normal(170, 9, count // ROWS_EACH).round().repeat(ROWS_EACH),
            "crp": random.lognormal(3, 1, count).round(1),
            "icu": random.integers(0, 2, count),
            "status": random.choice(["home", "died", "moved"], count),
            "admitted": admitted,
            "onset": admitted - random.integers(0, 20, count),
        }
    )
    frame = frame.mask(random.random(frame.shape) < 0.1)
    return read_table(frame.to_csv(index=False).encode(), "simulated.csv")


def _known(test: pd.Series, column: pd.Series) -> pd.Series:
    """A test that keeps its blanks, as ours do."""
    return test.astype("boolean").mask(column.isna())


def _bmi(f: pd.DataFrame) -> pd.Series:
    return (f["weight"] / (f["height"] / 100) ** 2).replace([np.inf, -np.inf], np.nan)


WORK: dict[str, Work] = {
    "weight / (height / 100) ** 2": _bmi,
    "log(crp + 1)": lambda f: pd.Series(np.log(f["crp"] + 1)).replace(-np.inf, np.nan),
    "admitted - onset": lambda f: (f["admitted"] - f["onset"]) / pd.Timedelta(days=1),
    'icu or status = "died"': lambda f: (
        f["icu"].astype("boolean") | _known(f["status"] == "died", f["status"])
    ).astype(float),
    "if(crp > 100, weight, 0)": lambda f: (
        f["weight"].where(f["crp"] > 100, 0).mask(f["crp"].isna())
    ),
}


def compare(
    table: Table, formula: str, work: Work, patients: np.ndarray | None = None
) -> list[str]:
    derived = [DerivedColumn("new", formula)]
    ours, found = best_time(lambda: with_derived(table, resolved(table, derived), patients).values)
    theirs, expected = best_time(lambda: table.values.assign(new=work))
    known = expected["new"].notna()
    assert np.allclose(found["new"][known], expected["new"][known])
    verdict = f"at most {TARGET}×, {'met' if ours <= TARGET * theirs else '**missed**'}"
    what = f"`{formula}`" + ("" if patients is None else ", across a patient's rows")
    size = f"{len(found):,}"
    return [what, size, duration(ours), duration(theirs), f"{ours / theirs:.1f}×", verdict]


def rows(counts: tuple[int, ...] = (1_000_000, 100_000)) -> Iterator[list[str]]:
    for count in counts:
        table, patients = simulated(count), np.arange(count) // ROWS_EACH
        for formula, work in WORK.items():
            yield compare(table, formula, work)

        def across_rows(f: pd.DataFrame, patients: np.ndarray = patients) -> pd.Series:
            firsts = f[["weight", "height"]].groupby(patients).transform("first")
            own = _bmi(f.assign(height=firsts["height"]))
            return own.where(own.groupby(patients).transform("count") > 0, _bmi(firsts))

        yield compare(table, next(iter(WORK)), across_rows, patients)


if __name__ == "__main__":
    header = ("Formula", "Rows", "Ours", "pandas", "Ours ÷ pandas", "Target")
    print_markdown("Deriving columns", header, rows())

"""Joining and spreading simulated files, from their bytes to a typed table, beside plain pandas."""

import io
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import best_time, duration, print_markdown
from wardlight.core.intake.read import read_table
from wardlight.core.intake.reading.combining.bundle import bundled

TARGET = 2
TESTS, DRAWS = 10, 4


def patients(count: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Admissions, and outcomes in another order."""
    random = np.random.default_rng(0)
    admissions = pd.DataFrame(
        {
            "patient_id": [f"P{number:07d}" for number in range(count)],
            "age": random.integers(18, 100, count),
            "sex": random.choice(["female", "male"], count),
            "weight": random.normal(78, 12, count).round(1),
        }
    )
    outcomes = admissions[["patient_id"]].assign(died=random.integers(0, 2, count))
    return admissions, outcomes.sample(frac=1, random_state=0)


def results(admissions: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(1)
    draws = admissions[["patient_id"]].loc[admissions.index.repeat(DRAWS)]
    hours = np.arange(len(draws)).astype("timedelta64[h]")
    draws["taken"] = np.datetime64("2020-01-01T00:00:00") + hours
    long = draws.merge(pd.DataFrame({"test": [f"assay {n}" for n in range(TESTS)]}), how="cross")
    return long.assign(value=random.lognormal(2, 0.5, len(long)).round(2), unit="mg/L")


def by_pandas(*files: bytes) -> pd.DataFrame:
    whole, *others = (pd.read_csv(io.BytesIO(file)) for file in files)
    for other in others:
        if "test" in other:
            wide = other.pivot(index=["patient_id", "taken"], columns="test", values="value")
            other = wide.reset_index().astype({"taken": "datetime64[s]"})
        whole = whole.merge(other, on="patient_id", how="left")
    return whole


def compare(work: str, rows: int, *frames: pd.DataFrame) -> list[str]:
    files = [frame.to_csv(index=False).encode() for frame in frames]
    content = bundled([(f"{place}.csv", file) for place, file in enumerate(files)])
    ours, shape = best_time(lambda: read_table(content, "0.csv").values.shape)
    theirs, their_shape = best_time(lambda: by_pandas(*files).shape)
    assert shape == their_shape
    verdict = f"at most {TARGET}×, {'met' if ours <= TARGET * theirs else '**missed**'}"
    return [work, f"{rows:,}", duration(ours), duration(theirs), f"{ours / theirs:.1f}×", verdict]


def rows() -> Iterator[list[str]]:
    for count in (1_000_000, 100_000):
        yield compare("Admissions and outcomes", count, *patients(count))
        admissions, outcomes = patients(count // (TESTS * DRAWS))
        yield compare("Those and a long export", count, admissions, results(admissions), outcomes)


if __name__ == "__main__":
    header = ("Simulated files", "Rows", "Ours", "pandas", "Ours ÷ pandas", "Target")
    print_markdown("Joining files", header, rows())

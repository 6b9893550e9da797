"""Reading and typing a clean, simulated CSV, beside plain `pandas.read_csv`.

"First read" is in a new process.
"""

import io
import subprocess
import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import best_time, duration, print_markdown
from wardlight.core.intake.read import read_table

TARGET = 3
MEGABYTE = 2**20
# In a process of its own, since the peak of this one never falls.
_FIRST_READ = """
import sys, time
from wardlight.core.intake.read import read_table
def kilobytes(field):
    return int(open("/proc/self/status").read().split(field)[1].split()[0])
read_table(b"a,b\\n1,2", "warm-up")
data = sys.stdin.buffer.read()
before = kilobytes("VmRSS:")
started = time.perf_counter()
read_table(data, "simulated.csv")
print(time.perf_counter() - started, kilobytes("VmHWM:") - before)
"""


def ward_export(rows: int) -> bytes:
    """An identifier, a time, two categories, counts, flags and laboratory values with gaps."""
    random = np.random.default_rng(0)
    columns = {
        "patient": [f"P{number:07d}" for number in range(rows)],
        "admitted": np.datetime64("2020-01-01T00:00:00") + random.integers(0, 10**8, rows),
        "sex": random.choice(["female", "male"], rows),
        "ward": random.choice(["medical", "surgical", "intensive care", "emergency"], rows),
        "age": random.integers(18, 100, rows),
        **{f"history {n}": random.integers(0, 2, rows) for n in range(5)},
    }
    for n in range(10):
        values = random.lognormal(n / 2, 0.5, rows).round(2 if n < 5 else 1)
        columns[f"test {n}"] = np.where(random.random(rows) < 0.1, np.nan, values)
    return pd.DataFrame(columns).to_csv(index=False).encode()


def measurements(rows: int, columns: int) -> bytes:
    """Nearly every value differs, as in proteomics."""
    values = np.random.default_rng(0).normal(8, 2, (rows, columns)).round(5)
    return pd.DataFrame(values).add_prefix("marker ").to_csv(index=False).encode()


def first_read(data: bytes) -> list[str]:
    """Its time and peak memory."""
    if sys.platform != "linux":
        return ["", ""]
    child = subprocess.run(
        [sys.executable, "-c", _FIRST_READ], input=data, capture_output=True, check=True
    )
    seconds, kilobytes = map(float, child.stdout.split())
    return [duration(seconds), f"{kilobytes / 1024:,.0f} MB"]


def compare(what: str, data: bytes) -> list[str]:
    ours, shape = best_time(lambda: read_table(data, "simulated.csv").values.shape)
    theirs, their_shape = best_time(lambda: pd.read_csv(io.BytesIO(data)).shape)
    assert shape == their_shape
    verdict = "met" if ours <= TARGET * theirs else "**missed**"
    return [
        f"{what}, {shape[0]:,} × {shape[1]:,}",
        f"{len(data) / MEGABYTE:,.1f} MB",
        duration(ours),
        duration(theirs),
        f"{ours / theirs:.1f}×",
        f"at most {TARGET}×, {verdict}",
        *first_read(data),
    ]


def rows() -> Iterator[list[str]]:
    for height in (1_000, 10_000, 100_000, 1_000_000):
        yield compare("Ward export", ward_export(height))
    for shape in ((100_000, 20), (200, 10_000), (200, 20_000)):
        yield compare("Measurements", measurements(*shape))


def main() -> None:
    header = ("Simulated file", "Size", "Ours", "pandas", "Ours ÷ pandas", "Target")
    print_markdown("Reading a clean CSV", (*header, "First read", "Peak memory"), rows())


if __name__ == "__main__":
    main()

"""Time and peak memory of every command and page, on simulated files of four shapes."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import duration, print_markdown
from benchmarks.memory import peak_memory
from tests.browser import driver
from tests.browser.classroom import open_cohort
from tests.browser.wire import WireVisitor
from wardlight.data.simulated import EVENT, OUTCOME, simulated_cohort

SHAPES = {
    "80": (80, 52),
    "100000": (100_000, 52),
    "1000000": (1_000_000, 52),
    "wide": (200, 10_000),
}
COHORT = ["cohort.csv", "--outcome", OUTCOME, "--event", EVENT]
COMMANDS = {
    "inspect": ["inspect", "cohort.csv"],
    "rank": ["rank", *COHORT],
    "train, logistic, with report": ["train", *COHORT, "--model=logistic", "--report=report.html"],
    "train, recommended, saved": ["train", *COHORT, "--save", "model.wardlight"],
    "compare logistic and GRNN": ["compare", *COHORT, "--model=logistic", "--model=grnn"],
    "triage the whole file": ["triage", "model.wardlight", "cohort.csv", "--out", "list.csv"],
    "validate": ["validate", "model.wardlight", "cohort.csv"],
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: str
    largest_message: int = 0  # from a page to the browser, in bytes

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.memory}"


def write_cohort(path: Path, rows: int, columns: int) -> None:
    frame = simulated_cohort(rows)
    noise = np.random.default_rng(0).normal(size=(rows, columns - 52)).round(3)
    frame = pd.concat([frame, pd.DataFrame(noise).add_prefix("noise ")], axis=1)
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)


def commands(folder: Path) -> Iterator[tuple[str, Cost]]:
    for name, words in COMMANDS.items():
        started = time.perf_counter()
        command = [sys.executable, str(driver.ROOT / "cli.py"), *words]
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        with peak_memory(process.pid) as peak:
            if process.wait():
                raise SystemExit(f"{name} failed.")
        yield name, Cost(time.perf_counter() - started, peak())


def pages(folder: Path) -> Iterator[tuple[str, Cost]]:
    """The server's side of each page, until its last progress bar is gone."""
    content = (folder / "cohort.csv").read_bytes()
    with driver.serve(folder / "log.txt") as server, WireVisitor(server.url) as visitor:
        visitor.go_to("")

        def triage() -> None:
            visitor.go_to("triage")
            visitor.upload("ward_file", "ward.csv", content)

        steps: dict[str, Callable[[], None]] = {
            "Cohort page: upload, choose the outcome": lambda: open_cohort(visitor, content),
            "Features page": lambda: visitor.go_to("features"),
            "Model page, logistic": lambda: visitor.go_to(""),
            "Model page: move the threshold": lambda: visitor.choose_all("threshold", "20%"),
            "Compare page, opened": lambda: visitor.go_to("compare"),
            "Triage page: the whole file": triage,
            "Report page": lambda: visitor.go_to("report"),
        }
        for name, step in steps.items():
            visitor.received.clear()
            started = time.perf_counter()
            with peak_memory(server.process.pid) as peak:
                step()
            seconds = time.perf_counter() - started
            if any(alert.format == alert.ERROR for alert in visitor.shown("alert")):
                raise SystemExit(f"{name} failed.")
            yield name, Cost(seconds, peak(), max(map(len, visitor.received)))


def measure(rows: int, columns: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        write_cohort(Path(name) / "cohort.csv", rows, columns)
        return dict([*commands(Path(name)), *pages(Path(name))])


def main(shapes: list[str]) -> None:
    costs = {shape: measure(*SHAPES[shape]) for shape in shapes or SHAPES}
    columns = {
        "{:,} × {:,}".format(*SHAPES[shape]): [
            *map(str, each.values()),
            f"{max(cost.largest_message for cost in each.values()) / 1000:,.0f} kB",
        ]
        for shape, each in costs.items()
    }
    if {"100000", "1000000"} <= costs.keys():
        pairs = zip(costs["100000"].values(), costs["1000000"].values(), strict=True)
        growth = [f"{large.seconds / small.seconds:.1f}×" for small, large in pairs]
        columns["Ten times the rows"] = [*growth, ""]
    names = [*next(iter(costs.values())), "The largest message to the browser"]
    rows = zip(names, *columns.values(), strict=True)
    print_markdown("Time and peak memory, on simulated files", ("", *columns), rows)


if __name__ == "__main__":
    main(sys.argv[1:])

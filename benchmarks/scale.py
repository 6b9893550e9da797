"""Time and peak memory of every command and page, on simulated files of four shapes."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import duration, print_markdown
from benchmarks.memory import peak_memory
from data.simulated import EVENT, OUTCOME, simulated_cohort
from tests.browser import driver
from tests.browser.classroom import open_cohort
from tests.browser.wire import WireVisitor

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


def write_cohort(path: Path, rows: int, columns: int) -> None:
    frame = simulated_cohort(rows)
    noise = np.random.default_rng(0).normal(size=(rows, columns - 52)).round(3)
    frame = pd.concat([frame, pd.DataFrame(noise).add_prefix("noise ")], axis=1)
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)


def commands(folder: Path) -> Iterator[list[str]]:
    for name, words in COMMANDS.items():
        started = time.perf_counter()
        command = [sys.executable, str(driver.ROOT / "cli.py"), *words]
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        with peak_memory(process.pid) as peak:
            failed = process.wait()
        yield [name, "**failed**" if failed else duration(time.perf_counter() - started), peak()]


def pages(folder: Path) -> Iterator[list[str]]:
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
            failed = any(alert.format == alert.ERROR for alert in visitor.shown("alert"))
            yield [
                name,
                "**failed**" if failed else duration(time.perf_counter() - started),
                peak(),
            ]


def main(shapes: list[str]) -> None:
    for rows, columns in (SHAPES[shape] for shape in shapes or SHAPES):
        with tempfile.TemporaryDirectory() as name:
            write_cohort(Path(name) / "cohort.csv", rows, columns)
            measured = (row for part in (commands, pages) for row in part(Path(name)))
            print_markdown(
                f"Simulated, {rows:,} × {columns:,}", ("", "Time", "Peak memory"), measured
            )


if __name__ == "__main__":
    main(sys.argv[1:])

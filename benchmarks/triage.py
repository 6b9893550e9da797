"""Scoring against reading the file, and explaining a ward against a bare Streamlit page."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import live, triage_guards
from benchmarks.harness import best_time, duration, print_markdown
from benchmarks.stopwatch import respond
from tests.browser import driver
from wardlight.core.intake.new_patients import patients_in
from wardlight.core.intake.schema import read_like
from wardlight.core.storage import model_file
from wardlight.core.triage.matching.matched_file import match_to_model
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.triage_list import rank, score
from wardlight.data.examples import EXAMPLES
from wardlight.data.simulated import OUTCOME, simulated_cohort

PATIENTS = 100_000
WARD = 50
WARDS = 6


def ward_file(patients: int, seed: int) -> bytes:
    return simulated_cohort(patients, seed).drop(columns=OUTCOME).to_csv(index=False).encode()


def scoring_row(name: str) -> list[str]:
    """Processor time on one thread. The file is the cohort's predictors, drawn again and again."""
    cohort = triage_guards.cohort_named(name)
    saved = triage_guards.trained(cohort)
    cells = cohort.table.cells[[feature.name for feature in cohort.sample.features]]
    content = cells.sample(PATIENTS, replace=True, random_state=0).to_csv(index=False).encode()
    reading, table = best_time(lambda: read_like(content, "ward.csv", saved.schema.reading))

    def score_and_flag() -> list[str]:
        triage = rank(score(match_to_model(saved, patients_in(table, saved.schema))))
        return triage.scored.assessment.flags(triage.order)

    title = f"{name}: {cells.shape[1]} columns, read in {duration(reading)}"
    return live.row(title, best_time(score_and_flag)[0], reading, 3)


def explaining_rows(saved: SavedModel, folder: Path) -> Iterator[list[str]]:
    """Waiting time in Chromium, from choosing a new file to the last change in the list."""
    model = folder / f"model{model_file.SUFFIX}"
    model_file.write(model, saved)
    with driver.chromium() as browser:
        with live.bare_page(browser, folder) as bare:
            floor = live.bare_time(bare, "setting")
        yield ["A bare page answers a slider", duration(floor), "", ""]
        with driver.serve(folder / "log.txt") as server:
            page = driver.visit(browser, f"{server.url}/triage")
            driver.upload(page, "model_file", model)
            chooser = driver.keyed(page, "ward_file").locator("input[type=file]")

            def choose_ward(seed: int) -> None:
                ward = {"name": "ward.csv", "mimeType": "text/csv", "buffer": ward_file(WARD, seed)}
                chooser.evaluate(
                    """input => addEventListener('change',
                        () => dispatchEvent(new Event('pointerup')), {capture: true, once: true})"""
                )
                chooser.set_input_files(ward)

            times = [
                respond(page, partial(choose_ward, seed), anywhere=True).done
                for seed in range(1, WARDS + 1)
            ]
    action = f"Upload, rank and explain a ward of {WARD}"
    yield live.row(action, median(filter(None, times[1:])), floor, 5)


def main() -> None:
    real = ["heart_failure", "ovarian", "gusto"] if os.environ.get("WARDLIGHT_DATA") else []
    print_markdown(
        f"Checking, scoring, flagging and ranking {PATIENTS:,} patients, against reading them",
        live.HEADER,
        map(scoring_row, ["simulated", *real]),
    )
    saved = triage_guards.trained(EXAMPLES["simulated"].load())
    with tempfile.TemporaryDirectory() as folder:
        rows = explaining_rows(saved, Path(folder))
        print_markdown("Explaining with the recommended model", live.HEADER, rows)
    triage_guards.main()


if __name__ == "__main__":
    main()

"""What comparing with yesterday's list adds to the time of ranking today's. All is simulated."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import live
from benchmarks.harness import best_time, duration, print_markdown
from wardlight.api.options import Given
from wardlight.api.routine import daily_list
from wardlight.core.recipe import Recipe
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage.export import list_table
from wardlight.core.triage.saved.building import build_saved_model
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data.examples import EXAMPLES
from wardlight.data.simulated import OUTCOME, simulated_cohort

TARGET = 0.5
TURNOVER = 0.1


def two_days(patients: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A tenth are replaced, and the rest come in another order with their results moved."""
    random, new = np.random.default_rng(0), round(TURNOVER * patients)
    everyone = simulated_cohort(patients + new, 1).drop(columns=OUTCOME)
    today = everyone.iloc[new:].sample(frac=1, random_state=0)
    for name in today.select_dtypes(float).filter(regex="(?i)^(?!age)"):
        today[name] = (
            (today[name] + random.normal(0, today[name].std() / 5, patients)).abs().round(2)
        )
    return everyone.iloc[:patients], today


def rows(saved: SavedModel, patients: int, folder: Path) -> Iterator[list[str]]:
    before, today, earlier = (folder / f"{name}.csv" for name in ("before", "today", "list"))
    for frame, path in zip(two_days(patients), (before, today), strict=True):
        frame.to_csv(path, index=False)
    exported, resaved = list_table(daily_list(saved, before, {})[0]), folder / "resaved.csv"
    earlier.write_bytes(to_csv(exported))
    exported.to_csv(resaved, sep=";", decimal=",", index=False, encoding="cp1252", errors="replace")

    def table(given: Given) -> pd.DataFrame:
        triage, since = daily_list(saved, today, given)
        return list_table(triage, since=since)

    # Writing the list out is left off both sides, where it would flatter the ratio.
    alone = best_time(partial(table, {}), warm_up=False)[0]
    for form, path in (("as exported", earlier), ("saved again", resaved)):
        both = best_time(partial(table, {"since": [path]}), warm_up=False)[0]
        title = f"{patients:,} patients, ranked in {duration(alone)}; the list {form}"
        yield live.row(title, both - alone, alone, TARGET)


def main() -> None:
    cohort = EXAMPLES["simulated"].load()
    study = Study(cohort.sample, Validation(folds=2))
    for name in ("recommended", "logistic"):  # the default, and the quickest to predict
        evaluation = study.evaluate(Recipe.of(name, cohort.sample.outcome.kind))
        saved = build_saved_model(cohort, study, evaluation, Threshold())
        with tempfile.TemporaryDirectory() as folder:
            print_markdown(
                f"Time added by an earlier list, against ranking alone: the {name} model",
                live.HEADER,
                (row for count in (50, 100_000) for row in rows(saved, count, Path(folder))),
            )


if __name__ == "__main__":
    main()

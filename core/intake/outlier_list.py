"""Where a cohort's outliers are in its file, so that the user can check them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wardlight.core.arrays import Ints
from wardlight.core.dataset import Dataset
from wardlight.core.intake.table import Note
from wardlight.core.outliers import is_outlier, outlier_limits
from wardlight.core.phrases import counted, listed
from wardlight.core.quantiles import SortedColumns

TREATMENT = "By default, such a value is kept from swaying other patients' results."


def list_outliers(sample: Dataset, file_rows: Ints) -> pd.DataFrame:
    """One row for each. `file_rows` counts the file's data rows from 0; `Row` counts from 1."""
    columns = SortedColumns(sample.X)
    features, rows = is_outlier(sample.X, outlier_limits(columns, sample.categorical)).T.nonzero()
    return pd.DataFrame(
        {
            "Column": [sample.features[index].name for index in features],
            "Row": file_rows[rows] + 1,
            "Value": sample.X[rows, features],
            "Median": columns.medians()[features],
        }
    )


def summary_of(outliers: pd.DataFrame) -> str:
    lie = "lies" if len(outliers) == 1 else "lie"
    return f"{counted(len(outliers), 'value')} {lie} far beyond the rest, and may be mistyped"


def numbering(is_reduced: bool) -> str:
    first = " Each is the patient's first row, and the value may be in a later one."
    return f"Rows are counted from under the header.{first * is_reduced}"


def notes_on(outliers: pd.DataFrame, is_reduced: bool) -> Iterator[Note]:
    """It gives no value, since a report may print it."""
    if len(outliers):
        places = [
            f"{name} (row{'s' * (len(rows) > 1)} {listed(np.char.mod('%d', rows), 5)})"
            for name, rows in outliers.groupby("Column", sort=False)["Row"]
        ]
        column = outliers["Column"][0] if len(places) == 1 else None
        where = f"{listed(places, 30)}. {numbering(is_reduced)}"
        yield Note(column, f"{summary_of(outliers)}: {where} {TREATMENT}")

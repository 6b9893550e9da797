"""A number on a scale."""

import pandas as pd

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.intake.values import is_number

TITLE = "Continuous"


def suits(values: pd.Series) -> bool:
    return is_number(values) and values.nunique() > 2


def show(analysis: Analysis) -> None:
    pass

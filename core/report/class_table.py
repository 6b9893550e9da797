"""The metrics of each class against the rest, as a table of text."""

import pandas as pd

from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.formats import cells
from wardlight.core.validation.predictions import Predictions

CAPTION = "Each class against the rest, with 95% intervals."


def class_table(predictions: Predictions, cut: Cut) -> pd.DataFrame | None:
    by_class = predictions.outcome.type.metrics_by_level(predictions, cut)
    rows = [{"Class": name} | cells(metrics, *metrics) for name, metrics in by_class.items()]
    return pd.DataFrame(rows) if rows else None

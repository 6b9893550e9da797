"""A result ready to be shown, the same on a page and in the report."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from wardlight.core.discreet import Discreet


@dataclass(frozen=True, eq=False)
class Panel(Discreet):
    caption: str
    figure: go.Figure


@dataclass(frozen=True, eq=False)
class ReportSection(Discreet):
    """The answer in a sentence, then the pictures, then the detail. It holds no single patient."""

    title: str
    sentence: str
    panels: tuple[Panel, ...]
    method: str
    table: pd.DataFrame | None = None  # of text
    by_class: pd.DataFrame | None = None

    @property
    def tables(self) -> list[pd.DataFrame]:
        return [each for each in (self.table, self.by_class) if each is not None]

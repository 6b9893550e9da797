"""The numbers that a figure plots, as a table from which it can be drawn again."""

import html
import re
from base64 import b64decode
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def plotted(figure: Mapping[str, Any]) -> pd.DataFrame:
    """From Plotly's JSON: a row for each point or cell of each series."""
    tables = [_of_trace(trace, figure["layout"]) for trace in figure["data"]]
    return pd.concat(tables, ignore_index=True).dropna(axis=1, how="all")


def _of_trace(trace: Mapping[str, Any], layout: Mapping[str, Any]) -> pd.DataFrame:
    points = {key: _array(trace[key]) for key in ("x", "y", "text", "customdata") if key in trace}
    if "z" in trace:
        # A matrix's shades are only for the eye. Its counts are in its text.
        row, column = np.indices(_array(trace["z"]).shape)
        points |= {"x": column, "y": row}
    size = max((each.size for each in points.values()), default=0)
    table = pd.DataFrame({key: each.ravel() for key, each in points.items() if each.size == size})
    if "text" in table:
        table["text"] = table["text"].map(_plain)
    for side in ("x", "y"):
        axis = layout.get(f"{side}axis{trace.get(f'{side}axis', side)[1:]}", {})
        if bars := trace.get(f"error_{side}"):
            table[f"{side}_low"] = table[side] - _array(bars["arrayminus"]).astype(float)
            table[f"{side}_high"] = table[side] + _array(bars["array"]).astype(float)
        if "ticktext" in axis and side in table:
            names = dict(zip(_array(axis["tickvals"]), map(_plain, axis["ticktext"]), strict=True))
            table[f"{side}_label"] = table[side].map(names)
        table[f"{side}_title"] = _plain(axis.get("title", {}).get("text")) or None
    table.insert(0, "series", _plain(trace.get("name")) or None)
    return table.rename(columns={"customdata": "value"})


def _array(values: Any) -> np.ndarray[Any, Any]:
    if not isinstance(values, Mapping):
        return np.array(values)
    packed = np.frombuffer(b64decode(values["bdata"]), values["dtype"])
    return packed.reshape([int(side) for side in values.get("shape", "-1").split(",")])


def _plain(text: object) -> str:
    marked_up = "" if text is None else str(text)
    return " ".join(html.unescape(re.sub(r"</?\w+>", " ", marked_up)).split())

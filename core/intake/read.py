"""Bytes to Table."""

import hashlib
import io

import pandas as pd

from core.errors import WardlightError
from core.intake.names import distinct_names
from core.intake.table import Column, Kind, ReadOptions, Table


def read_table(data: bytes, name: str, options: ReadOptions = ReadOptions()) -> Table:
    """Read a patient table from a file's content."""
    try:
        if data[:2] in (b"PK", b"\xd0\xcf"):
            raw = pd.read_excel(
                io.BytesIO(data), options.sheet or 0, header=None, dtype=str, engine="calamine"
            )
        else:
            line = data[:10_000].partition(b"\n")[0].decode("latin-1")
            separator = max(",;\t", key=line.count)
            raw = pd.read_csv(
                io.BytesIO(data),
                sep=separator,
                header=None,
                dtype=str,
                keep_default_na=False,
                encoding_errors="replace",
            )
    except ValueError as error:
        raise WardlightError(f"{name} could not be read as a table.") from error
    raw = raw.fillna("")
    headers = list(raw.iloc[0])
    cells = raw.iloc[1:].reset_index(drop=True).set_axis(distinct_names(headers), axis=1)
    values, columns = {}, []
    for key, header in zip(cells, headers, strict=True):
        text = cells[key].str.strip()
        text = text.mask(text.isin(["", "NA", "?"]))
        numbers = pd.to_numeric(text.str.replace(",", ".").str.lstrip("<>"), errors="coerce")
        kind: Kind
        if numbers.count() >= 0.5 * text.count():
            kind, values[key] = "number", numbers.astype(float)
        elif text.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
            kind, values[key] = "date", pd.to_datetime(text, format="ISO8601")
        elif text.nunique() <= 30:
            kind, values[key] = "category", text.astype("category")
        else:
            kind, values[key] = "text", text
        columns.append(Column(key, kind, int(values[key].isna().sum()), header=header, key=key))
    digest = hashlib.sha256(data + repr(options).encode()).hexdigest()
    return Table(name, digest, options, tuple(columns), pd.DataFrame(values), cells, ())

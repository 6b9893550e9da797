"""The steps that bring an older model file's content up to the present format."""

from typing import Any

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.clinical.proposal import propose
from wardlight.core.storage.arrays_as_json import decode

Content = dict[str, Any]


def from_format_1(content: Content) -> None:
    """It knew only the published Relief, truncated nothing, and hashed more than the cohort."""
    recipe, source = content["about"]["recipe"], content["about"]["origin"]
    recipe["relief"] = {"algorithm": "classic", "neighbours": recipe.pop("neighbours")}
    source["digest_suffix"] = f"({_as_printed('ReadOptions', source['options'])}, {{}})"
    content["about"]["memory"]["reading"].pop("has_header", None)  # in the earliest files only
    _add_measures(content["about"])
    for member in content["members"]:
        preparation = member["preparation"]
        (inputs,) = preparation["source"]["shape"]
        preparation["limits"] = {"dtype": "float64", "shape": [inputs, 0], "data": ""}


def _add_measures(about: Content) -> None:
    """From each column's name and quantiles. With no range, so that it predicts as it did."""
    columns = {column["name"]: column for column in about["memory"]["reading"]["columns"]}
    quantiles = np.asarray(decode(Floats, about["summary"]["quantiles"]))
    features = zip(about["model"]["features"], about["memory"]["features"], quantiles, strict=True)
    for feature, remembered, values in features:
        column = columns[feature["name"]]
        if feature["levels"] or column["kind"] != "number":
            continue
        measure = propose((column["name"], column["key"]), column["unit"], values)
        stored = {"name": measure.name, "units": measure.units}
        feature["measure"] = remembered["measure"] = column["measure"] = stored


def _as_printed(title: str, options: Content) -> str:
    """The options as Python printed them then: the file has the same keys, in the same order."""
    shown = {key: repr(tuple(v) if isinstance(v, list) else v) for key, v in options.items()}
    if "columns" in options:
        columns = options["columns"].items()
        pairs = (f"{key!r}: {_as_printed('ColumnOptions', each)}" for key, each in columns)
        shown["columns"] = f"{{{', '.join(pairs)}}}"
    return f"{title}({', '.join(f'{key}={text}' for key, text in shown.items())})"

"""The steps that bring an older model file's content up to the present format."""

from typing import Any

Content = dict[str, Any]


def from_format_1(content: Content) -> None:
    """It knew only the published Relief, truncated nothing, and hashed more than the cohort."""
    recipe, source = content["about"]["recipe"], content["about"]["origin"]
    recipe["relief"] = {"algorithm": "classic", "neighbours": recipe.pop("neighbours")}
    source["digest_suffix"] = f"({_as_printed('ReadOptions', source['options'])}, {{}})"
    content["about"]["memory"]["reading"].pop("has_header", None)  # in the earliest files only
    for member in content["members"]:
        preparation = member["preparation"]
        (inputs,) = preparation["source"]["shape"]
        preparation["limits"] = {"dtype": "float64", "shape": [inputs, 0], "data": ""}


def _as_printed(title: str, options: Content) -> str:
    """The options as Python printed them then: the file has the same keys, in the same order."""
    shown = {key: repr(tuple(v) if isinstance(v, list) else v) for key, v in options.items()}
    if "columns" in options:
        columns = options["columns"].items()
        pairs = (f"{key!r}: {_as_printed('ColumnOptions', each)}" for key, each in columns)
        shown["columns"] = f"{{{', '.join(pairs)}}}"
    return f"{title}({', '.join(f'{key}={text}' for key, text in shown.items())})"

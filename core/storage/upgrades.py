"""The steps that bring an older model file's content up to the present format."""

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]


def _from_format_1(content: Content) -> None:
    """It knew only the published Relief, and truncated nothing."""
    recipe = content["about"]["recipe"]
    recipe["relief"] = {"algorithm": "classic", "neighbours": recipe.pop("neighbours")}
    for member in content["members"]:
        preparation = member["preparation"]
        (inputs,) = preparation["source"]["shape"]
        preparation["limits"] = {"dtype": "float64", "shape": [inputs, 0], "data": ""}


_STEPS: tuple[Callable[[Content], None], ...] = (_from_format_1,)
VERSION = len(_STEPS) + 1


def upgrade(content: Content, version: int) -> None:
    """In place. Raises ValueError if `content` is not laid out as that version was."""
    try:
        for step in _STEPS[version - 1 :]:
            step(content)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"It is not laid out as format {version} is.") from error

"""The options that `rank` shares with all that fits models."""

from argparse import ArgumentTypeError
from typing import Annotated, TypedDict

from wardlight.api.options import Given, Option
from wardlight.core.relief import ALGORITHMS, DEFAULT_RELIEF, Algorithm, Relief


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)


class ReliefOptions(TypedDict, total=False):
    relief: Annotated[
        Algorithm,
        Option(
            "on ranks (the default), or the classic algorithm as published", choices=(*ALGORITHMS,)
        ),
    ]
    neighbours: Annotated[int, Option("for Relief; by default, it suits the cohort", "K")]
    seed: Annotated[int, Option("of every random choice", "N", _seed)]


def relief_from(given: Given, before: Relief = DEFAULT_RELIEF) -> Relief:
    return Relief(given.get("relief", before.algorithm), given.get("neighbours", before.neighbours))

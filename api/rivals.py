"""The options that say what current practice is."""

import re
from dataclasses import replace
from typing import Annotated, TypedDict

from wardlight.api.options import Given, Many, Option
from wardlight.api.scores import score_choices
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import find_column
from wardlight.core.validation.rival_use import probabilities_for, with_cut_off

_SIGN = re.compile("(>=|<=|=>|=<|≥|≤|>|<|=)")
_SAME_SIGN = {"≥": ">=", "≤": "<=", "=>": ">=", "=<": "<="}


class RivalOptions(TypedDict, total=False):
    rival: Annotated[
        Many, Option("current practice: a column, or a bedside score such as news2", "NAME")
    ]
    cut_off: Annotated[
        Many, Option("when a rival raises an alarm, as in 'level<=2' or colour=red,amber", "RULE")
    ]
    probability: Annotated[
        Many, Option("whether a rival is a probability", "NAME=fraction|percent|no")
    ]


def with_rivals(analysis: Analysis, given: Given) -> Analysis:
    def named(text: str) -> str:
        nonlocal analysis
        analysis, name = analysis.with_score_named(text.strip(), score_choices(given))
        return find_column(analysis.table, name)

    def rival(text: str) -> str:
        if (name := named(text)) not in analysis.rival_names:
            raise WardlightError(f"{name} is not a rival.", "not_a_rival", {"rival": name})
        return name

    if "rival" in given:
        names = [named(text) for text in given["rival"]]
        analysis = analysis.with_rivals(*names)
    for text in given.get("probability", ()):
        name, _, reading = text.rpartition("=")
        if not name:
            raise WardlightError("Write --probability NAME=fraction, NAME=percent or NAME=no.")
        name = rival(name)
        possible = probabilities_for(analysis.cohort.values[name])
        if reading not in possible:
            raise WardlightError(f"The values of {name} allow only: {', '.join(possible)}.")
        use = replace(analysis.rival_use(name), probability=possible[possible.index(reading)])
        analysis = analysis.with_rival_use(name, use)
    for text in given.get("cut_off", ()):
        # A column's name may hold a sign of its own, and so may a level.
        own = (name for name in analysis.rival_names if text.startswith(name))
        if not (sign := _SIGN.search(text, max(map(len, own), default=1))):
            raise WardlightError("Write --cut-off as in 'level<=2', or as in colour=red,amber.")
        name, side = rival(text[: sign.start()]), _SAME_SIGN.get(sign[0], sign[0])
        use = with_cut_off(
            analysis.cohort, name, analysis.rival_use(name), side, text[sign.end() :]
        )
        analysis = analysis.with_rival_use(name, use)
    return analysis

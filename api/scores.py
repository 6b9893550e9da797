"""Bedside scores: the options that settle one, and a list ranked by it."""

from dataclasses import replace
from typing import Annotated, TypedDict, Unpack

import pandas as pd

from wardlight.api.calls import python_call
from wardlight.api.options import Data, Given, Many, Option, one_each, read_keywords
from wardlight.api.reading import ReadingOptions, joined_files, reading_from
from wardlight.api.rows import Rows
from wardlight.core.clinical.scores import SCORES, find_score
from wardlight.core.errors import WardlightError
from wardlight.core.intake.formulas.bedside import ScoreChoices
from wardlight.core.intake.read import read_table
from wardlight.core.triage.beside import score_beside
from wardlight.core.triage.score_list import ScoreList, score_list
from wardlight.core.triage.triage_list import TriageList


class ScoreOptions(TypedDict, total=False):
    assume: Annotated[
        Many, Option("for a bedside score's missing item, as in oxygen=air", "NAME=VALUE")
    ]
    code: Annotated[
        Many, Option("what its codes mean, as in Sex=1:female,2:male", "COLUMN=VALUE:MEANING")
    ]


class ScoreListOptions(ScoreOptions, ReadingOptions, total=False):
    pass


class BesideOptions(ScoreOptions, total=False):
    score: Annotated[str, Option("a bedside score to show beside the model's answer", "NAME")]


def score_choices(given: Given) -> ScoreChoices:
    known = sorted({way for each in SCORES.values() for item in each.items for way in item.ways})
    pairs = [text.partition("=")[::2] for text in given.get("assume", ())]
    for name, value in pairs:
        if name not in known or not value:
            raise WardlightError(f"Write --assume NAME=VALUE, with one of: {', '.join(known)}.")
    codes: dict[str, list[tuple[str, str]]] = {}
    for text in given.get("code", ()):
        column, _, listed = text.rpartition("=")
        for pair in listed.split(",") if listed.count(":") > 1 else [listed]:
            value, _, meaning = pair.rpartition(":")
            if not (column and value and meaning):
                raise WardlightError(f"Write --code COLUMN=VALUE:MEANING, not {text!r}.")
            codes.setdefault(column, []).append((value.strip(), meaning.strip()))
    return ScoreChoices(
        one_each("--assume", pairs),
        {column: one_each(f"--code {column}", each) for column, each in codes.items()},
    )


def scored(name: str, data: Data, given: Given) -> ScoreList:
    wanted, choices = find_score(name), score_choices(given)
    title, content = joined_files(data, given)
    return score_list(read_table(content, title, reading_from(given)), wanted, choices)


def with_score(triage: TriageList, given: Given) -> TriageList:
    if "score" not in given:
        return triage
    wanted, choices = find_score(given["score"]), score_choices(given)
    return replace(triage, beside=score_beside(triage.ward, wanted, choices))


@python_call()
def score(name: str, data: Data, **options: Unpack[ScoreListOptions]) -> pd.DataFrame:
    """Rank patients by a bedside score, as `wardlight score` does. It needs no cohort or model.

    Parameters
    ----------
    name : str
        news2, mews, qsofa, curb65, crb65, 4c or shock-index.
    data : DataFrame or path
        The patients to rank.
    **options
        `assume={"oxygen": "air"}`, `code={"Sex": {1: "female", 2: "male"}}`,
        `measure={"RR": "respiration"}`, and how to read the data.

    Returns
    -------
    DataFrame
        `row`, `score`, `band`, `flags`, `score_lowest` and `score_highest`, then the data's own
        columns, under the data's own index. `score` is NaN where a missing item leaves a range.
        `.attrs["notes"]` holds the sentences that the command prints.

    Examples
    --------
    >>> ward = pd.DataFrame({"pulse": [72, 126], "systolic": [120, 90]})
    >>> wardlight.score("shock-index", ward)["score"].tolist()
    [1.4, 0.6]
    """
    listed = scored(name, data, read_keywords(options, ScoreListOptions))
    table = Rows.of(data).in_(listed.table).score_list(listed)
    table.attrs["notes"] = [listed.headline(), *listed.notes()]
    return table

"""What a file that was read can still leave open about its cohort."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from wardlight.core.arrays import Bools, Ints
from wardlight.core.intake import words
from wardlight.core.intake.censored import Censored
from wardlight.core.intake.choices import ChoiceNeededError, CohortChoices, Filter
from wardlight.core.intake.patients import Grouping
from wardlight.core.intake.table import AmbiguousFileError, Answer, Blank, Column, Table
from wardlight.core.intake.values import value_key
from wardlight.core.phrases import counted, quoted, some, spelled

_FEW_BLANKS = 5
_SMALL_SHARE = 0.02


def ask_about_identifier(grouping: Grouping, choices: CohortChoices) -> None:
    """Rows of one patient that were taken as several would lie on both sides of a fold."""
    if not grouping.doubt:
        return
    answers: list[Answer[dict[str, Any]]] = [
        Answer("one patient to a row", {"patient": ""}, {"patient": ""})
    ]
    if grouping.parted:
        label = f"one patient to each {choices.patient} all the same"
        answers.append(Answer(label, {"trust_patient": True}, {"trust_patient": True}))
    raise ChoiceNeededError(
        f"{choices.patient} does not tell patients apart: {grouping.doubt}. If a patient can have "
        "several rows, choose another identifier or export the file again.",
        "identifier",
        tuple(answers),
    )


def ask_about_limits(
    table: Table,
    name: str,
    undecided: Sequence[Censored],
    rule: str,
    kept: Bools,
    choices: CohortChoices,
) -> None:
    """Such results are the lowest or the highest, so leaving them out changes the cohort."""
    if not undecided:
        return
    counts = table.cells[name][kept].value_counts()
    texts = [each.text for each in undecided if each.text in counts]
    if not texts:
        return
    filters = [Filter(name, "!=", text.strip()) for text in texts]
    remedy = {"filter": list(map(str, filters))}
    rows = counted(int(counts[texts].sum()), "row")
    raise ChoiceNeededError(
        f"{name} is {some(texts)} on {rows}, which may or may not be {rule}. Choose a rule that "
        "the limit settles, or leave those rows out.",
        "filter_at_limit",
        (Answer(f"leaving out {rows}", remedy, {"filters": (*choices.filters, *filters)}),),
    )


def ask_about_blanks(table: Table, patients: Ints, choices: CohortChoices) -> None:
    """Only where the answer matters: the outcome, and what would be a predictor."""
    columns = [
        column
        for column in table.columns
        if _blanks_matter(table, column, choices)
        # A fact may be written on just one of each patient's rows.
        and not np.isin(patients, patients[table.values[column.name].notna()]).all()
    ]
    if not columns:
        return
    # With its blanks missing, the outcome has one value. So that answer can still be changed.
    refused = [column for column in columns if column.blank]
    columns = refused or columns
    keys = [column.key for column in columns]
    ticks = not refused and all(column.ticked for column in columns)

    def answer(meaning: Blank) -> Answer[Any]:
        scopes = [""] if ticks else [f"{key}=" for key in keys]
        remedy = {"blank": [scope + meaning for scope in scopes]}
        label = "reading blanks as no" if meaning == "no" else "leaving blanks missing"
        return Answer(label, remedy, table.options.with_columns(keys, blank=meaning))

    if refused:
        raise AmbiguousFileError(
            f"If its blanks are missing, the outcome {choices.outcome} has only one value, so "
            "there is nothing to predict.",
            "blanks",
            (answer("no"),),
        )
    mark = table.cells[columns[0].name][table.values[columns[0].name].first_valid_index()]
    held = f"holds only {quoted(mark)}" if len(columns) == 1 else "each hold only a tick"
    raise AmbiguousFileError(
        f"{some([column.name for column in columns])} {held} or a blank. Does a blank mean no, "
        "or that nothing was recorded?",
        "blanks",
        tuple(map(answer, get_args(Blank))),
    )


def _blanks_matter(table: Table, column: Column, choices: CohortChoices) -> bool:
    name = column.name
    if name == choices.outcome:
        # Any lone value of an outcome may be a tick, as "Died" is.
        held = [value_key(spelled(value)) for value in table.values[name].dropna().unique()[:2]]
        lone = len(held) == 1 and held[0] not in words.NOT_FOUND
        has_blanks = column.missing > sum(cell.count for cell in column.odd_cells)
        return has_blanks and (column.ticked or lone)
    if column.blank or not column.ticked:
        return False
    if column.missing < min(_FEW_BLANKS, _SMALL_SHARE * len(table.values)):
        return False  # a constant, such as consent, that was left out once or twice
    unwanted = (
        choices.only or name in choices.exclude or any(map(words.hindsight_in, column.titles))
    )
    return name in (*choices.include, *choices.only) or not unwanted

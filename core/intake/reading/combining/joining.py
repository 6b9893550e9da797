"""Lay one file's columns beside another's, by their keys. No patient is ever multiplied."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow.compute as pc

from wardlight.core.arrays import Bools, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import distinct_names, fold_name
from wardlight.core.intake.reading.combining.dating import Calendar, admission_in, stays_by_date
from wardlight.core.intake.reading.combining.keys import key_codes, stay_numbers
from wardlight.core.intake.reading.combining.part import (
    NOWHERE,
    Cells,
    Part,
    combined_codes,
    first_places,
    turns_of,
    varies,
)
from wardlight.core.intake.reading.grid import flags
from wardlight.core.intake.reading.limits import check_shape
from wardlight.core.intake.table import JoinedFile
from wardlight.core.phrases import listed

KeyPair = tuple[Cells, Cells]
Rows = tuple[Ints, Ints]  # for each row of the result, its row in each file


class ManyToManyError(WardlightError):
    """Both files repeat a key, so each row of one would be paired with every row of the other."""


def join(
    left: Part,
    right: Part,
    keys: Sequence[KeyPair],
    spare: Sequence[Cells],
    known: Collection[str],
    calendar: Calendar,
) -> tuple[Part, JoinedFile]:
    """Every row of `left` stays. With a time among the keys, its patients gain any other times.

    The `spare` keys are those of `left`, whether or not `right` has them.
    """
    who = [pair for pair in keys if not pair[1].tells_time()] or list(keys)
    when = [pair for pair in keys if pair not in who]
    ours, theirs = _codes(who)
    names = listed(pair[1].name for pair in who)
    is_unplaced = False
    if (time := right.time) and not set(stay_numbers(left)) & set(dict(who)):
        admission = admission_in(left)
        if admission and time.holds_dates and admission not in dict(keys):
            admitted, taken = calendar.days(left, admission), calendar.days(right, time)
            ours, theirs = stays_by_date(ours, admitted, theirs, taken)
            names += f" and the stay in which {time.name} falls"
        else:
            stays = [*stay_numbers(left), *(each for each in spare if not each.tells_time())]
            is_unplaced = any(varies(stay.codes(), ours + 1) for stay in stays)
    size = int(max(ours.max(), theirs.max())) + 1
    our_rows, their_rows = (np.bincount(x + 1, minlength=size + 1)[1:] for x in (ours, theirs))
    matched = (our_rows > 0) & (their_rows > 0)
    if not matched.any():
        raise WardlightError(
            f"No {names} in {right.name} is also in {left.name}. Check that both files write it "
            "in the same way, or join by another column.",
            "join_key",
            {"on": None},
        )
    rows = _by_time(ours, theirs, when, np.append(matched, False)) if when else None
    if is_unplaced and (rows is None or (rows[0] == NOWHERE).any()):
        raise ManyToManyError(
            f"{left.name} has several stays for one {names}, and nothing says which of them each "
            f"row of {right.name} belongs to. Give both files the stay's number, or the first a "
            "date of admission."
        )
    if rows is None and our_rows[matched].max() > 1 and their_rows[matched].max() > 1:
        raise ManyToManyError(
            f"{right.name} and {left.name} both have several rows for one {names}, so their rows "
            "cannot be paired. Join by the stay's number or the time as well, or remove any row "
            "that is there twice."
        )
    rows = rows or _by_key(ours, theirs, their_rows)
    check_shape(len(rows[0]), len(left.columns) + len(right.columns))
    account = JoinedFile(
        right.name,
        names,
        matched=int(matched.sum()),
        lacking=int(np.count_nonzero(our_rows) - matched.sum() + (ours == NOWHERE).sum()),
        extra=int(np.count_nonzero(their_rows) - matched.sum()),
        repeated=int((matched & (their_rows > 1)).sum()),
        blank=int((theirs == NOWHERE).sum()),
    )
    if when:
        columns, from_right = _with_new_times(left, [a for a, _ in who], when, rows, ours, theirs)
    else:
        is_same, from_right = len(rows[0]) == len(left), rows[1]
        columns = [column if is_same else column.take(rows[0]) for column in left.columns]
    added = [each.take(from_right) for each in right.columns if each not in dict(keys).values()]
    return Part(left.name, _beside(columns, added, known)), account


def _codes(keys: Sequence[KeyPair]) -> tuple[Ints, Ints]:
    each = [key_codes(pair) for pair in keys]
    if len(each) == 1:
        return each[0][0], each[0][1]
    stacked = [np.concatenate(pair) for pair in each]
    codes = np.where(np.min(stacked, axis=0) == NOWHERE, NOWHERE, combined_codes(stacked))
    return codes[: len(each[0][0])], codes[len(each[0][0]) :]


def _by_key(ours: Ints, theirs: Ints, their_rows: Ints) -> Rows:
    if their_rows.max() == 1:
        return np.arange(len(ours)), np.append(first_places(theirs, len(their_rows)), NOWHERE)[ours]
    found = np.append(their_rows, 0)[ours]
    counts = np.maximum(found, 1)
    from_left = np.repeat(np.arange(len(ours)), counts)
    starts = (np.cumsum(their_rows) - their_rows + (theirs == NOWHERE).sum())[ours]
    places = np.arange(len(from_left)) + (starts - np.cumsum(counts) + counts)[from_left]
    in_order = np.argsort(theirs, kind="stable").take(places, mode="clip")
    return from_left, np.where(found[from_left] > 0, in_order, NOWHERE)


def _by_time(ours: Ints, theirs: Ints, when: Sequence[KeyPair], matched: Bools) -> Rows:
    """Rows of one moment pair off in order. The rest stand alone, after their patient's others."""
    times = (np.concatenate(key_codes(pair)) for pair in when)
    moments = combined_codes([np.append(ours, theirs), *times])
    turns = np.concatenate([turns_of(each) for each in np.split(moments, [len(ours)])])
    our_slots, their_slots = np.split(combined_codes([moments, turns]), [len(ours)])
    their_slots = np.where(matched[theirs], their_slots, NOWHERE)
    partners = first_places(their_slots, len(moments))[our_slots]
    alone = np.flatnonzero(their_slots > our_slots.max())
    last_rows = len(ours) - 1 - first_places(ours[::-1], len(matched))
    order = np.argsort(np.append(np.arange(len(ours)), last_rows[theirs[alone]]), kind="stable")
    from_left = np.append(np.arange(len(ours)), np.full(len(alone), NOWHERE))
    return from_left[order], np.append(partners, alone)[order]


def _with_new_times(
    left: Part, who: list[Cells], when: Sequence[KeyPair], rows: Rows, ours: Ints, theirs: Ints
) -> tuple[list[Cells], Ints]:
    """The left columns, and the right rows. A new row takes the facts of its patient."""
    firsts = first_places(ours, int(ours.max()) + 1)
    first_of_row = np.where(ours == NOWHERE, np.arange(len(ours)), firsts[ours])
    partners = dict(when)
    facts = {
        column
        for column in left.columns
        if column in who
        or (
            not (column in partners or column.is_result)
            and column.texts.equals(column.texts.take(first_of_row))
        )
    }
    # A row that only stood for a patient with no results would pass for their first.
    is_idle = np.isin(ours, theirs) & (ours != NOWHERE)
    for column in set(left.columns) - facts:
        is_idle &= flags(pc.equal(column.texts, ""))
    stays = ~np.append(is_idle, False)[rows[0]] | (rows[1] != NOWHERE)
    from_left, from_right = rows[0][stays], rows[1][stays]
    new, as_facts = from_left == NOWHERE, from_left.copy()
    as_facts[new] = firsts[theirs[from_right[new]]]
    columns = [
        column.then(partners[column]).take(np.where(new, len(left) + from_right, from_left))
        if column in partners
        else column.take(as_facts if column in facts else from_left)
        for column in left.columns
    ]
    return columns, from_right


def _beside(columns: list[Cells], added: list[Cells], known: Collection[str]) -> list[Cells]:
    """Two columns of one name are one, unless they disagree or the cohort kept them apart."""
    places = {fold_name(column.name): place for place, column in enumerate(columns)}
    for column in added:
        place = places.get(fold_name(column.name))
        if place is not None:
            column = column.called(columns[place].name)
            is_apart = fold_name(f"{column.name} (2)") in known
            if not is_apart and (merged := _merged(columns[place], column)):
                columns[place] = merged
                continue
        columns.append(column)
    names = distinct_names([column.name for column in columns])
    return [column.called(name) for column, name in zip(columns, names, strict=True)]


def _merged(ours: Cells, theirs: Cells) -> Cells | None:
    if (ours.heading.unit, ours.heading.labels) != (theirs.heading.unit, theirs.heading.labels):
        return None
    mine, other = (pc.utf8_trim_whitespace(each.texts) for each in (ours, theirs))
    is_blank = flags(pc.equal(mine, ""))
    if not (is_blank | flags(pc.or_(pc.equal(other, ""), pc.equal(mine, other)))).all():
        return None
    return ours.then(theirs).take(np.arange(len(is_blank)) + is_blank * len(is_blank))

"""From the files as they were given to the headings and rows of one table."""

from collections.abc import Sequence
from dataclasses import replace

from wardlight.core.errors import WardlightError
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.combining import dating, spreading
from wardlight.core.intake.reading.combining.bundle import files_in
from wardlight.core.intake.reading.combining.joining import KeyPair, ManyToManyError, join
from wardlight.core.intake.reading.combining.keys import (
    ask_for_key,
    filled_down,
    proposed_keys,
    shared_columns,
    spellings,
)
from wardlight.core.intake.reading.combining.part import Cells, Part
from wardlight.core.intake.reading.formats import read_sheets
from wardlight.core.intake.reading.layout import Arranged, arrange
from wardlight.core.intake.reading.limits import MAX_FILES
from wardlight.core.intake.reading.remembered import ReadingSchema
from wardlight.core.intake.reading.sheets import sheets_of_data
from wardlight.core.intake.table import JoinedFile, ReadOptions
from wardlight.core.phrases import some
from wardlight.core.work import checkpoint


def arrange_files(
    data: bytes,
    name: str,
    options: ReadOptions,
    known: frozenset[str] = frozenset(),
    cohort: ReadingSchema | None = None,
) -> Arranged:
    """As `arrange`. Later files are joined and spread as their `cohort` was, where they can be."""
    (name, content), *others = files_in(name, data)
    sheets = _sheets(content) if any(content == file[1] for file in others) else []
    first = arrange(
        content, replace(options, sheet=options.sheet or next(iter(sheets), None)), known
    )
    if not (others or options.spread) and len(first.headings) > spreading.WIDEST:
        return first
    sources: list[tuple[str, bytes, str | None]]
    sources = [(f"{name} ({s})", content, s) for s in sheets if s != first.layout.sheet]
    sources += [(*file, None) for file in others if file[1] != content]
    more = [_arrange_other(*each, options, known) for each in sources]
    names = [name, *(each[0] for each in sources)]
    parts = list(map(Part.of, names, [first, *more]))
    on = _keys(parts, options, cohort)
    keys = [name for key in on for name in spellings(key)]
    notes = list(first.notes)
    for name, each in zip(names[1:], more, strict=True):
        notes += [f"{name}: {note}" for note in each.notes]
    spread: tuple[str, ...] = ()
    for place, part in enumerate(parts):
        checkpoint()
        long = _long(part, keys, options, known, cohort)
        if (place or long) and (key := part.find(keys) or spreading.patient_of(part, ())):
            part = filled_down(part, key, options)
        if long:
            part, said = spreading.spread(part, long, keys, known)
            spread, notes = spread or long.names, notes + said
        elif others:
            part = dating.with_time(part, dating.times_in(part, _own(part, on)))
        parts[place] = part
    if options.spread and not spread:
        raise WardlightError(f"No file has the columns to spread: {some(options.spread)}.")
    if not (others or spread):
        return first
    if sum(bool(part.time) for part in parts) > 1:
        parts = list(map(dating.with_clock_in_date, parts))
        dating.refuse_unlike_times(parts)
        on = _with_times(on, parts)
    whole, joined = _joined(parts, on, dating.Calendar(options, cohort), known)
    remarks = [f"{n}: {x}" for n, a in zip(names[1:], more, strict=True) for x in a.layout.remarks]
    remarks += [each.sentence(whole.name) for each in joined]
    key = whole.find(keys) if any(each.repeated for each in joined) else None
    key = spreading.patient_of(whole, keys) if spread else key
    layout = replace(
        first.layout,
        width=len(whole.columns),
        remarks=(*first.layout.remarks, *remarks),
        joined=joined,
        on=on,
        spread=spread,
        patient=key.name if key else "",
    )
    headings = [replace(each.heading, place=place) for place, each in enumerate(whole.columns)]
    return Arranged(headings, whole.body(), layout, notes + remarks[len(remarks) - len(joined) :])


def _sheets(workbook: bytes) -> list[str]:
    names = sheets_of_data(read_sheets(workbook, "workbook", None))
    if not 1 < len(names) <= MAX_FILES:
        raise WardlightError(
            f"The same file is given twice, which joins its sheets. That takes 2 to {MAX_FILES} "
            f"sheets of data, and it has {len(names):,}."
        )
    return names


def _arrange_other(
    name: str, data: bytes, sheet: str | None, options: ReadOptions, known: frozenset[str]
) -> Arranged:
    """What was said of the first file's sheet, encoding, separator and header is of it alone."""
    own = ReadOptions(sheet, keep_all_rows=options.keep_all_rows, trust_quotes=options.trust_quotes)
    try:
        return arrange(data, own, known)
    except WardlightError as error:
        raise WardlightError(f"{name} could not be joined. {error.message}") from error


def _keys(parts: list[Part], options: ReadOptions, cohort: ReadingSchema | None) -> tuple[str, ...]:
    for key in options.on:
        if sum(bool(part.find(spellings(key))) for part in parts) < min(2, len(parts)):
            fault = f"To join by {key!r}, two of the files must have that column."
            raise WardlightError(fault, "join_key")
    if options.on or len(parts) == 1:
        return options.on
    if cohort and all(any(part.find(spellings(key)) for key in cohort.on) for part in parts):
        return cohort.on
    return proposed_keys(parts, options)


def _long(
    part: Part,
    keys: Sequence[str],
    options: ReadOptions,
    known: frozenset[str],
    cohort: ReadingSchema | None,
) -> spreading.Long | None:
    if options.spread and len(options.spread) not in (2, 3):
        raise WardlightError("To spread a file, name its test, its value and any unit, in turn.")
    if options.spread == ():
        return None
    for names in filter(None, (options.spread, cohort.spread if cohort else ())):
        if long := spreading.named_long(part, names):
            return long
    long = spreading.proposed_long(part, keys, known)
    # A model that predicts from the value as it stands needs it so.
    return None if long and fold_name(long.value.name) in known else long


def _with_times(on: tuple[str, ...], parts: list[Part]) -> tuple[str, ...]:
    """Only repeats show a wide file's time, and a small ward may have none. So it is a key."""
    times = {fold_name(part.time.name): part.time.name for part in parts if part.time}
    is_wide = any(part.time and not any(c.is_result for c in part.columns) for part in parts)
    is_taken = any(part.find(times) is not part.time for part in parts)
    is_key = any(fold_name(name) in times for key in on for name in spellings(key))
    return (*on, "=".join(times.values())) if is_wide and not (is_taken or is_key) else on


def _joined(
    parts: list[Part], on: tuple[str, ...], calendar: dating.Calendar, known: frozenset[str]
) -> tuple[Part, tuple[JoinedFile, ...]]:
    whole, *waiting = parts
    accounts = []
    while waiting:
        checkpoint()
        # A file may be linked only through another, as results are through admissions.
        part = next((each for each in waiting if _pairs(whole, each, on)), None)
        if part is None:
            raise WardlightError(
                f"{waiting[0].name} has no column to join by: it lacks {some(on)}.",
                "join_key",
                {"on": "COLUMN=OTHER"},
            )
        waiting.remove(part)
        pairs = _pairs(whole, part, on)
        if whole.time and part.time and part.time not in dict(pairs).values():
            pairs.append((whole.time, part.time))  # one column of times, whatever each calls it
        try:
            whole, account = join(whole, part, pairs, _own(whole, on), known, calendar)
        except ManyToManyError as error:
            used = {pair[0].name for pair in pairs}
            spare = [name for name in shared_columns([whole, part]) if name not in used]
            raise ask_for_key(error.message, spare, replace(calendar.options, on=on)) from error
        accounts.append(account)
    return whole, tuple(accounts)


def _pairs(left: Part, right: Part, on: Sequence[str]) -> list[KeyPair]:
    found = ((left.find(spellings(key)), right.find(spellings(key))) for key in on)
    return list(dict.fromkeys((ours, theirs) for ours, theirs in found if ours and theirs))


def _own(part: Part, on: Sequence[str]) -> list[Cells]:
    return [column for key in on if (column := part.find(spellings(key)))]

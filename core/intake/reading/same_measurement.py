"""Match a later file's columns by what they measure, where their names differ from the cohort's."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from wardlight.core.clinical.headings import recognise, split_unit
from wardlight.core.clinical.proposal import parse_measure
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.later_units import between_units, cohorts_unit
from wardlight.core.intake.reading.remembered import ColumnSchema
from wardlight.core.intake.table import ReadOptions


def by_measurement(
    wanted: Sequence[ColumnSchema], spare: Mapping[str, str], options: ReadOptions
) -> dict[str, ColumnSchema]:
    """`spare` gives by key the names of the file's unmatched columns. A rival on either side
    leaves the match to the user, and what the user declared comes first.
    """
    # Indexed, since a file meant for another model may have thousands of columns on each side.
    declared, measuring, called = defaultdict(list), defaultdict(list), defaultdict(list)
    for key, name in spare.items() if wanted else ():
        if not (said := options.of_column(key).measure):
            called[_stem(name)].append(key)
            for each in recognise(name):
                measuring[each.measurement.quantity].append(key)
        elif meant := parse_measure(said)[0]:
            declared[meant.quantity].append(key)
    pairs = []
    for column in wanted:
        quantity = column.measure.measurement.quantity if column.measure.measurement else ""
        near = dict.fromkeys(measuring[quantity] + called[_stem(column.key)])
        keys = declared[quantity] or [key for key in near if _is_same(spare[key], column)]
        pairs += [(key, column) for key in keys]
    uses, offers = Counter(key for key, _ in pairs), Counter(each.name for _, each in pairs)
    return {key: column for key, column in pairs if uses[key] == offers[column.name] == 1}


def _stem(heading: str) -> str:
    return fold_name(split_unit(heading)[0])


def _is_same(heading: str, column: ColumnSchema) -> bool:
    unit, is_namesake = split_unit(heading)[1], _stem(heading) == _stem(column.key)
    usual = column.measure.measurement
    if usual is None:
        return is_namesake and between_units(unit, cohorts_unit(column)) is not None
    meanings = recognise(heading)
    fitting = [each for each in meanings if each.measurement.quantity == usual.quantity]
    if not fitting or is_namesake:
        return bool(fitting)
    # The highest CRP is not the first, and "HR" or "Lymphocytes" may be something else.
    headed = next(filter(None, map(recognise, (column.key, column.name))), ())
    which = headed[0].which if headed else ()
    return len(meanings) == 1 and not fitting[0].ambiguous and fitting[0].which == which

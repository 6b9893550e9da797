"""The cohort's columns of time, where a later file seems to have them under other names."""

from collections.abc import Iterator, Sequence

from wardlight.core.intake import words
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.patients import varies_within
from wardlight.core.intake.times import is_clock


def absent_times(patients: NewPatients, spare: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each, with the likeliest of the `spare` columns. The file's order would be only a guess."""
    table, choices = patients.table, patients.schema.choices
    lacking = {name for name in choices.row_columns if name not in table.values}
    if not (lacking and patients.schema.is_timed):
        return
    whose = patients.patients[patients.entry_of_row]
    dated = (c for c in table.columns if c.kind == "date" or words.names_time(c.name))
    free = [c.name for c in dated if c.name in spare and c.name not in choices.row_columns]
    changing = [name for name in free if varies_within(table.values[name], whose).any()]
    for name, likely in (
        (choices.time, changing),
        (choices.clock, [each for each in changing if is_clock(table.cells[each])]),
        (choices.admission, [each for each in free if words.names_stay(each, is_date=True)]),
    ):
        if name and name in lacking and likely:
            yield name, likely[0]

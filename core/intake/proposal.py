"""The column that is likeliest to be the outcome. A page fills it in, for the user to confirm."""

from wardlight.core.intake import words
from wardlight.core.intake.table import Column, Table

_MOST_ROWS = 5000


def proposed_outcome(table: Table) -> str:
    """One of two values that is named as an outcome or stands last; "" if there is none."""

    def standing(column: Column) -> int:
        if any(map(words.names_death, column.titles)):
            return 3
        if any(words.hindsight_in(title) for title in column.titles):
            return 2
        return int(column is table.columns[-1] and not words.names_fixed_fact(column.name))

    ranked = sorted(filter(standing, reversed(table.columns)), key=standing, reverse=True)
    rows = slice(None, None, len(table.values) // _MOST_ROWS + 1)
    return next((c.name for c in ranked if table.values[c.name].iloc[rows].nunique() == 2), "")

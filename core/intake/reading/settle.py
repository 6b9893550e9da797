"""What 1,250 and 01/02/2024 mean: the user's word, then the file's evidence, or else a question."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

from wardlight.core.intake.reading.dates import DateColumn
from wardlight.core.intake.reading.numbers import NumberColumn
from wardlight.core.intake.reading.remembered import ColumnSchema, ReadingSchema
from wardlight.core.intake.reading.spelling import in_brackets
from wardlight.core.intake.table import AmbiguousFileError, Answer, Brackets, Mark, ReadOptions
from wardlight.core.phrases import quoted

OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}
MARK_NAMES: dict[Mark, str] = {".": "point", ",": "comma"}


class Conventions:
    """The evidence of a whole file."""

    def __init__(
        self,
        options: ReadOptions,
        separator: str | None,
        readers: Iterable[object],
        schema: ReadingSchema | None,
    ) -> None:
        self.options, self.separator, self.schema = options, separator, schema
        self.marks: set[Mark] = set()
        self.orders: set[bool] = set()
        self.commas_are_a_habit = False
        for reader in readers:
            if isinstance(reader, NumberColumn):
                self.marks.update(reader.own_marks()[:1])
                self.commas_are_a_habit |= reader.keeps_to_commas()
            elif isinstance(reader, DateColumn) and (order := reader.own_order()) is not None:
                self.orders.add(order)
        self.sole_mark = next(iter(self.marks)) if len(self.marks) == 1 else None

    def decimal(self, key: str, column: NumberColumn, known: ColumnSchema | None) -> Mark | None:
        """The column's decimal mark. The other one, before three digits, marks thousands."""
        if asked := self.options.of_column(key).decimal or self.options.decimal:
            return asked
        own, unsure = column.own_marks(), column.unsure_marks()
        if not unsure:
            return own[0] if own else None
        mark = unsure[0]
        if len(own) == 1 or own[:1] == unsure:
            settled: Mark | None = own[0]
        else:
            settled = None if own else self._from_elsewhere(unsure, known)
        if settled:
            mark = OTHER_MARK[settled]
            if mark not in unsure or not column.dwarfs_the_rest(mark):
                return settled
        text, row, value = column.example(mark)
        readings = {mark: f"{value:g}", OTHER_MARK[mark]: f"{value * 1000:.0f}"}
        raise AmbiguousFileError(
            f"In the column {quoted(key)}, does {quoted(text)} (data row {row:,}) mean "
            f"{' or '.join(readings.values())}? Nothing in the file settles it.",
            "decimal_mark",
            tuple(
                self._decimal_answer(key, reading, choice) for choice, reading in readings.items()
            ),
        )

    def _from_elsewhere(self, unsure: list[Mark], known: ColumnSchema | None) -> Mark | None:
        remembered = known.decimal if known else None
        same_dialect = self.schema is not None and self.schema.separator == self.separator
        if remembered and same_dialect and self.schema and self.schema.mixed_marks:
            return remembered
        # Where commas part the cells, a point before three digits is a decimal point by custom,
        # and one slip in another column does not overturn that.
        customary = self.separator == "," and unsure == ["."] and not self.commas_are_a_habit
        if self.sole_mark and not (customary and self.sole_mark == ","):
            return self.sole_mark
        if remembered and (same_dialect or unsure == [remembered]):
            return remembered
        return "." if customary and self.marks != {","} else None

    def check_brackets(self, key: str, column: NumberColumn) -> None:
        """Accounts put a negative number in brackets, and laboratories a doubtful one."""
        cells = [c for c in column.odd_cells if c.reason == "unreadable" and in_brackets(c.text)]
        if sum(cell.count for cell in cells) > 1:  # one is a stray
            text, digits = cells[0].text, in_brackets(cells[0].text)
            raise AmbiguousFileError(
                f"In the column {quoted(key)}, does {quoted(text)} (data row "
                f"{cells[0].first_row:,}) mean -{digits} or {digits}?",
                "brackets",
                tuple(
                    Answer(label, {"brackets": sign}, replace(self.options, brackets=sign))
                    for sign, label in zip(
                        get_args(Brackets), (f"-{digits}", f"{digits}"), strict=True
                    )
                ),
            )

    def day_first(self, key: str, column: DateColumn, known: ColumnSchema | None) -> bool | None:
        for asked in (self.options.of_column(key).day_first, self.options.day_first):
            if asked is not None:
                return asked
        if column.year_may_lead and not (known and known.day_first):
            raise self._year_question(key)
        conflicting = column.day_first and column.month_first
        for order in (
            column.own_order(),
            next(iter(self.orders)) if len(self.orders) == 1 and not conflicting else None,
            True if column.dotted and column.example else None,
            known.day_first if known else None,
        ):
            if order is not None:
                return order
        if not column.example:
            return None
        raise AmbiguousFileError(
            f"In the column {quoted(key)}, does {quoted(column.example)} start with the day or "
            "the month? Nothing in the file settles it.",
            "date_order",
            tuple(
                Answer(
                    f"{part} first",
                    {"dates": f"{part}-first"},
                    replace(self.options, day_first=day),
                )
                for part, day in (("day", True), ("month", False))
            ),
        )

    def _year_question(self, key: str) -> AmbiguousFileError:
        as_text = self.options.with_columns([key], kind="text")
        day_first = self.options.with_columns([key], day_first=True)
        return AmbiguousFileError(
            f"In the column {quoted(key)}, do the dates start with the year? If so, save the file "
            "with four-digit years.",
            "date_order",
            (
                Answer("day first", {"dates": f"{key}=day-first"}, day_first),
                Answer("leaving them as text", {"kind": f"{key}=text"}, as_text),
            ),
        )

    def _decimal_answer(self, key: str, label: str, mark: Mark) -> Answer[ReadOptions]:
        word = MARK_NAMES[mark]
        if not self.marks:  # then one answer serves the whole file
            return Answer(label, {"decimal": word}, replace(self.options, decimal=mark))
        options = self.options.with_columns([key], decimal=mark)
        return Answer(label, {"decimal": f"{key}={word}"}, options)

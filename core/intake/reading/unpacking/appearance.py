"""What a spreadsheet shows beyond its values: hidden rows, percentages and padded numbers.

Calamine, which reads the values, gives neither a cell's format nor a row's state.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any
from xml.parsers import expat

from wardlight.core.intake.reading.unpacking.cells import as_padded, as_percent

Rows = list[list[Any]]
Attributes = dict[str, str]
# Formats the named sheet's rows in place, and returns those that are hidden.
Appearance = Callable[[str, Rows], list[int]]

PERCENT_FORMAT = "%"
_BUILT_IN = {"9": "0%", "10": "0.00%"}
_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^]]*]|.')
_CHUNK_BYTES = 2**22


def appearance_of(data: bytes) -> Appearance:
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "xl/workbook.xml" in members:
            return _Xlsx(archive, members).apply
        if "content.xml" in members:
            return _Ods(archive).apply
        return lambda name, rows: []
    return partial(_apply_xls, data)


def pattern_of(number_format: str) -> str:
    """PERCENT_FORMAT, a pattern for `as_padded`, or "" where the stored number will do."""
    tokens = _TOKEN.findall(number_format)
    if ";" in tokens:  # the later sections are for negative numbers, zero and text
        tokens = tokens[: tokens.index(";")]
    if "%" in tokens:
        return PERCENT_FORMAT
    if {".", ",", "?", "E", "e"}.intersection(tokens):
        return ""
    pattern = "".join(
        token[1:] if token[0] == "\\" else token.strip('"')
        for token in tokens
        if token[0] not in "#_*["
    ).strip()
    zeros = tokens.count("0")
    # Words after the digits are a unit, and so may be a sign before only one or two.
    identifies = pattern.endswith("0") and (zeros > 2 or pattern == "00")
    return pattern if identifies and zeros == pattern.count("0") else ""


def format_cell(rows: Rows, row: int, column: int, pattern: str) -> None:
    if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
        number = float(rows[row][column])
        shown = as_percent(number) if pattern == PERCENT_FORMAT else as_padded(number, pattern)
        rows[row][column] = shown


def _apply_xls(data: bytes, name: str, rows: Rows) -> list[int]:
    import xlrd

    # xlrd is the stricter of the two, and a file that it refuses still has its values.
    with suppress(xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, UnicodeError):
        # Its warnings would otherwise go to standard output, among the sheets.
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        sheet = book.sheet_by_name(name)
        formats = {key: each.format_str or "" for key, each in book.format_map.items()}
        patterns = [pattern_of(formats.get(style.format_key, "")) for style in book.xf_list]
        for row, column in product(range(sheet.nrows), range(sheet.ncols)):
            if pattern := patterns[sheet.cell_xf_index(row, column)]:
                format_cell(rows, row, column, pattern)
        return [row for row, about in sheet.rowinfo_map.items() if about.hidden]
    return []


def _local(name: str) -> str:
    return name.rpartition(":")[2]


class _Xlsx:
    def __init__(self, archive: zipfile.ZipFile, members: dict[str, str]) -> None:
        self.archive, self.members = archive, members
        targets = {
            link["Id"]: link["Target"].lower().removeprefix("/").removeprefix("xl/")
            for tag, link in self._elements("xl/_rels/workbook.xml.rels")
            if tag == "Relationship"
        }
        self.paths = {
            sheet["name"]: f"xl/{targets.get(sheet.get('id', ''))}"
            for tag, sheet in self._elements("xl/workbook.xml")
            if tag == "sheet"
        }
        self.patterns = self._patterns()

    def apply(self, name: str, rows: Rows) -> list[int]:
        path = self.paths.get(name, "")
        if path not in self.members or not self._worth_parsing(path):
            return []
        hidden: list[int] = []
        row = column = -1
        place = ""  # of the last cell that gave one; `column` counts on from it

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal row, column, place
            if tag == "c" or tag.endswith(":c"):
                place, column = (attributes["r"], 0) if "r" in attributes else (place, column + 1)
                if pattern := self.patterns.get(attributes.get("s", "0")):
                    format_cell(rows, row, _column_of(place) + column, pattern)
            elif tag == "row" or tag.endswith(":row"):
                row, column, place = int(attributes.get("r", row + 2)) - 1, -1, "A"
                if attributes.get("hidden") in ("1", "true"):
                    hidden.append(row)

        self._parse(path, start)
        return hidden

    def _patterns(self) -> dict[str, str]:
        """By the number of each cell style that has one."""
        formats, styles, section = dict(_BUILT_IN), [], ""
        for tag, attributes in self._elements("xl/styles.xml"):
            if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
                section = tag
            elif (section, tag) == ("numFmts", "numFmt"):
                formats[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
            elif (section, tag) == ("cellXfs", "xf"):
                styles.append(attributes.get("numFmtId", "0"))
        patterns = (pattern_of(formats.get(style, "")) for style in styles)
        return {str(place): pattern for place, pattern in enumerate(patterns) if pattern}

    def _worth_parsing(self, path: str) -> bool:
        """Most sheets have nothing of the kind, and searching is far quicker than parsing."""
        if self.patterns:
            return True
        with self.archive.open(self.members[path]) as file:
            tail = b""
            for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
                if re.search(rb"hidden=.[1t]", tail + chunk):
                    return True
                tail = chunk[-10:]
        return False

    def _elements(self, path: str) -> Iterator[tuple[str, Attributes]]:
        found: list[tuple[str, Attributes]] = []
        if path in self.members:
            self._parse(path, lambda tag, attributes: found.append((tag, attributes)))
        for tag, attributes in found:
            yield _local(tag), {_local(key): value for key, value in attributes.items()}

    def _parse(self, path: str, start: Callable[[str, Attributes], None]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        with self.archive.open(self.members[path]) as file:
            parser.ParseFile(file)


def _column_of(place: str) -> int:
    """From 0, for a place such as AB12."""
    column = 0
    for letter in place.rstrip("0123456789").upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return column - 1


class _Ods:
    """Each cell of this format holds the text that it shows, beside its value."""

    _PADDED = re.compile(r"(?=0|[A-Za-z]|\d+-)[A-Za-z-]*\d[\d-]*\d")

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.hidden: dict[str, list[range]] = {}
        self.formats: dict[str, list[tuple[range, range, str]]] = {}
        self.sheet = self.kind = ""
        self.rows = self.columns = range(0)
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._text
        with archive.open("content.xml") as file:
            parser.ParseFile(file)

    def apply(self, name: str, rows: Rows) -> list[int]:
        for down, across, pattern in self.formats.get(name, []):
            for row in down[: len(rows)]:
                for column in across[: len(rows[0])]:
                    format_cell(rows, row, column, pattern)
        return [row for run in self.hidden.get(name, []) for row in run[: len(rows)]]

    def _start(self, tag: str, attributes: Attributes) -> None:
        def following(last: range, repeats: str) -> range:
            return range(last.stop, last.stop + int(attributes.get(repeats, 1)))

        if tag == "table:table":
            self.sheet, self.rows = attributes.get("table:name", ""), range(0)
        elif tag == "table:table-row":
            self.rows, self.columns = following(self.rows, "table:number-rows-repeated"), range(0)
            if attributes.get("table:visibility", "visible") != "visible":
                self.hidden.setdefault(self.sheet, []).append(self.rows)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.columns = following(self.columns, "table:number-columns-repeated")
            self.kind = attributes.get("office:value-type", "")
            if self.kind == "percentage":
                self._note(PERCENT_FORMAT)

    def _text(self, text: str) -> None:
        if self.kind == "float" and self._PADDED.fullmatch(text):
            self._note(re.sub(r"\d", "0", text))

    def _note(self, pattern: str) -> None:
        self.formats.setdefault(self.sheet, []).append((self.rows, self.columns, pattern))

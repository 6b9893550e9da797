"""The report as a Word file. It is made from the report's page, so the two cannot differ."""

import io
import re
from collections.abc import Iterator
from math import sqrt
from typing import Any

import docx
from docx.document import Document
from docx.oxml import OxmlElement
from docx.shared import Cm, Emu, Pt
from docx.text.paragraph import Paragraph

Element = Any  # of lxml

_PAGE, _MARGIN = (Cm(21), Cm(29.7)), Cm(2)
_FIGURE_WIDTH = Cm(14)
_TALLEST_FIGURE = Cm(22)
_HEADINGS = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2"}
_BLOCKS = (*_HEADINGS, "p", "li", "pre", "table", "figure")
# Word refuses a file that holds these.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def word_file(page: Element, pictures: list[bytes]) -> bytes:
    """`pictures` has a PNG for each figure, or is empty."""
    document = docx.Document()
    (sheet,) = document.sections
    sheet.page_width, sheet.page_height = _PAGE
    sheet.left_margin = sheet.right_margin = sheet.top_margin = sheet.bottom_margin = _MARGIN
    document.core_properties.author = document.core_properties.comments = ""
    for name, size in {"Normal": 10.5, "Body Text 3": 8}.items():
        document.styles[name].font.name, document.styles[name].font.size = "Calibri", Pt(size)
    document.styles["Body Text 3"].paragraph_format.space_after = Pt(2)
    figures = page.findall(".//figure")
    for block in page.body.iter(*_BLOCKS):
        if block.tag == "table":
            _add_table(document, block)
        elif block.tag == "figure":
            place = figures.index(block)
            _add_figure(document, block, place + 1, pictures[place] if pictures else None)
        elif block.getparent().tag != "noscript" and block.text_content().strip():
            style = (_HEADINGS | {"li": "List Bullet"}).get(block.tag)
            is_bold = block.get("class") in ("answer", "warning")
            paragraph = document.add_paragraph(style=style)
            paragraph.paragraph_format.keep_with_next = is_bold or None
            _write(paragraph, block, is_bold)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _add_figure(document: Document, block: Element, number: int, picture: bytes | None) -> None:
    if picture:
        holder = document.add_paragraph()
        holder.paragraph_format.keep_with_next = True
        shape = holder.add_run().add_picture(io.BytesIO(picture), width=_FIGURE_WIDTH)
        if (excess := shape.height / _TALLEST_FIGURE) > 1:
            shape.width, shape.height = Emu(int(shape.width / excess)), _TALLEST_FIGURE
    _write(document.add_paragraph(f"Figure {number}. ", "Caption"), block.find("figcaption"))


def _add_table(document: Document, block: Element) -> None:
    rows = block.findall(".//tr")
    table = document.add_table(len(rows), len(rows[0]), "Table Grid")
    shares = [_room(column) for column in zip(*rows, strict=True)]
    widths = [Cm((_PAGE[0].cm - 2 * _MARGIN.cm) * share / sum(shares)) for share in shares]
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    style = document.styles["Body Text 3"].style_id
    for source, row in zip(rows, table.rows, strict=True):
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        for own, cell, width in zip(source, row.cells, widths, strict=True):
            cell.width, paragraph = width, cell.paragraphs[0]
            paragraph._p.style = style  # by its name, each cell would search every style
            _write(paragraph, own, own.tag == "th")
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    document.add_paragraph(style="Body Text 3")


def _write(paragraph: Paragraph, block: Element, is_bold: bool = False) -> None:
    pieces = [(re.sub(r"\s+", " ", text), tag) for text, tag in _pieces(block) if text]
    while pieces and not pieces[0][0].strip():
        del pieces[0]
    for place, (text, tag) in enumerate(pieces):
        run = paragraph.add_run(_UNPRINTABLE.sub("", text if place else text.lstrip()))
        if is_bold or tag == "strong":
            run.bold = True
        if tag == "em":
            run.italic = True


def _pieces(block: Element) -> Iterator[tuple[str | None, str]]:
    yield block.text, ""
    for child in block:
        yield child.text_content(), child.tag
        yield child.tail, ""


def _room(column: tuple[Element, ...]) -> float:
    """In letters: enough for its longest word, and a little more for a long cell."""
    cells = [each.text_content().split() for each in column]
    word = max((len(each) for cell in cells for each in cell), default=0)
    return min(word, 25) + 3 + sqrt(max(len(" ".join(cell)) for cell in cells))

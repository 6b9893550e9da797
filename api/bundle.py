"""Things to submit: the bundle, and apart from it the held-out predictions."""

import io
import json
import re
import zipfile
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from wardlight.api.report import report_file
from wardlight.api.rows import Rows
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.later import LaterChoices
from wardlight.core.errors import WardlightError
from wardlight.core.storage import analysis_file
from wardlight.core.storage.spreadsheet import to_csv

_CONTENTS = {
    "report.html": "the report, which opens offline in any browser",
    "report.docx": "the same methods and tables, to edit in Word",
    "figures/": "the report's figures, numbered as in Word. A CSV holds the numbers plotted.",
    "equation.csv": "the model's equation, at full precision",
    "card.csv": "the points card",
    "card.html": "the points card, to print",
    f"analysis{analysis_file.SUFFIX}": "every choice. Beside the data, it makes all this again.",
}


@dataclass(frozen=True)
class Bundle:
    content: bytes = field(repr=False)  # a zip archive
    caution: str  # what it lacks, if anything


def bundle_of(analysis: Analysis) -> Bundle:
    """It is made from the report, and so holds no patient's row."""
    import lxml.html  # these are slow to load

    from wardlight.core.figures.plotted import plotted
    from wardlight.core.figures.rendering import pictures_of
    from wardlight.core.report.word import word_file

    report = report_file(analysis)
    page = lxml.html.document_fromstring(report.decode())
    boxes = page.findall(".//*[@data-figure]")
    figures = [json.loads(box.get("data-figure")) for box in boxes]
    pictures, caution = [], ""
    try:
        pictures = pictures_of(figures)
    except WardlightError as error:
        caution = (
            f"The bundle has the figures' data but not their pictures. {error} Open report.html "
            "and point at a figure to save it as SVG or PNG."
        )
    files = {"report.html": report, "report.docx": word_file(page, [p.png for p in pictures])}
    for place, (box, figure) in enumerate(zip(boxes, figures, strict=True)):
        words = re.findall("[a-z0-9]+", box.get("aria-label").lower())[:6]
        name = "-".join([f"figures/{place + 1:02}", *words])[:60]
        files[f"{name}.csv"] = to_csv(plotted(figure))
        if pictures:
            files |= {f"{name}.svg": pictures[place].svg, f"{name}.png": pictures[place].png}
    files |= _model_files(analysis)
    # Today's ward is no part of a study, and its choices may hold values typed at a bedside.
    study = replace(analysis, files=replace(analysis.files, triage=None, model=None))
    study = study.with_(triage=LaterChoices())
    files[f"analysis{analysis_file.SUFFIX}"] = analysis_file.to_bytes(study)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in ({"README.txt": _read_me(files, caution)} | files).items():
            archive.writestr(name, own)
    return Bundle(content.getvalue(), caution)


def _model_files(analysis: Analysis) -> dict[str, bytes]:
    from wardlight.core.report.printed_card import printed_card

    description = analysis.description().or_none().get()
    # The report leaves out a model that would quote an identifier.
    if not (description and description.has_table and analysis.report().get().model):
        return {}
    table = to_csv(description.table())
    if description.card:
        return {"card.csv": table, "card.html": printed_card(analysis.saved_model().get())}
    return {"equation.csv": table}


def _read_me(files: dict[str, bytes], caution: str) -> bytes:
    contents = [
        f"{name}: {what}"
        for name, what in _CONTENTS.items()
        if any(each.startswith(name) for each in files)
    ]
    no_equation = "There is no equation or card: the model has none, or it quotes an identifier."
    paragraphs = (
        caution,
        "\n".join(contents),
        no_equation * files.keys().isdisjoint({"equation.csv", "card.csv"}),
        "These files hold summaries only, and no patient's row or identifier.",
    )
    return ("\n\n".join(filter(None, paragraphs)) + "\n").encode()


def held_out_predictions(analysis: Analysis, rows: Rows) -> pd.DataFrame:
    """A line for each row that was tested, in each repeat."""
    evaluation = analysis.evaluation().get()
    held_out = evaluation.held_out
    more: dict[str, Any] = {"fold": evaluation.fold}
    if follow_up := held_out.follow_up:
        more |= {"time": follow_up.time, "status": follow_up.ending}
    if held_out.repeat_count > 1:
        more["repeat"] = held_out.repeat
    if held_out.has_repeated_patients:
        more["patient"] = held_out.patient_index + 1
    places, cut = analysis.cohort.first_rows[evaluation.row], evaluation.cut(analysis.threshold)
    return rows.in_(analysis.file_table).predictions(held_out, places, cut, **more)


def predictions_table(analysis: Analysis) -> pd.DataFrame:
    """As a file has them: `row` counts the data's rows from 1."""
    table = held_out_predictions(analysis, Rows(None))
    table.insert(0, "fold", table.pop("fold"))
    return table.set_axis(table.index + 1).reset_index(names="row")

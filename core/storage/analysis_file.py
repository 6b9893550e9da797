"""An analysis, to and from its file."""

from pathlib import Path
from typing import Any

from wardlight import __version__
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.checks import CHECKS
from wardlight.core.analysis.choices import Choices
from wardlight.core.analysis.source import Source
from wardlight.core.models.catalogue import CATALOGUE
from wardlight.core.phrases import some
from wardlight.core.storage import analysis_schema as stored
from wardlight.core.storage import model_file
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.storage.document import Format, copied
from wardlight.core.storage.recognising import digest, parts_of
from wardlight.core.storage.saved_analysis import SavedAnalysis, outline
from wardlight.core.storage.withheld import withholding

SUFFIX = ".wardlight-analysis"
FORMAT = Format(
    "analysis",
    f"One ends in {SUFFIX}, and is made by Save on any page or by the train command.",
    stored.Content,
)


def to_bytes(analysis: Analysis, include_patient_rows: bool = False) -> bytes:
    # This confirms the predictors by name, so that no other column is ever taken as confirmed.
    analysis = analysis.with_cohort(analysis.choices.cohort)
    choices, rows = withholding(analysis)
    sources = vars(analysis.files).copy()
    if opened := analysis.files.model:
        sources["model"] = Source(opened.name, model_file.to_bytes(opened.saved, True))
    files: Any = {
        role: stored.File(
            source.name,
            digest(source),
            source.title,
            source.example,
            source.content if include_patient_rows else None,
            parts_of(source),
        )
        for role, source in sources.items()
        if source
    }
    cohort = None if analysis.problem else outline(analysis)
    return FORMAT.encode(
        stored.Content(__version__, files, copied(choices, stored.Choices), rows, cohort)
    )


def write(path: str | Path, analysis: Analysis, include_patient_rows: bool = False) -> None:
    write_atomically(path, to_bytes(analysis, include_patient_rows))


def from_bytes(data: bytes) -> SavedAnalysis:
    return FORMAT.decode(data, _saved_analysis)


def _saved_analysis(content: stored.Content) -> SavedAnalysis:
    choices = copied(content.choices, Choices)
    recipes = [recipe for own in choices.by_kind.values() for recipe in own.pinned]
    checks = set()
    for work in choices.work.values():
        recipes += [*work.tried, *work.compared, *(check.recipe for check in work.checks)]
        checks |= {check.name for check in work.checks}
    models = {choices.model, *(recipe.model for recipe in recipes)} - {""}
    if unknown := sorted((models - CATALOGUE.keys()) | (checks - CHECKS.keys())):
        raise ValueError(f"This Wardlight has no model or check called {some(unknown)}.")
    if "cohort" not in content.files:
        raise ValueError("It names no cohort.")
    return SavedAnalysis(content, choices)

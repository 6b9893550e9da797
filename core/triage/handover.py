"""The list as a sheet to print and hand over."""

from datetime import datetime
from pathlib import Path

import numpy as np

from wardlight.core.triage import wording
from wardlight.core.triage.bands import BY_HAND, MARKS, NAMES, RANKED
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.triage_list import TriageList
from wardlight.core.validation.verdict_item import SIGNS

# Of those to assess by hand, and again of the ranked, so that neither crowds the other out.
MOST_LINES = 200


def handover_sheet(triage: TriageList) -> str:
    """One HTML page, which needs no other file and runs no script."""
    from jinja2 import Environment, StrictUndefined

    saved, by_hand = triage.ward.saved, triage.counts[BY_HAND]
    shown = np.concatenate([part[:MOST_LINES] for part in np.split(triage.order, [by_hand])])
    triage.scored.explain(shown)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    sheet = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return sheet.render(
        file=triage.ward.patients.table.name,
        made=datetime.now().strftime("%Y-%m-%d %H:%M"),
        headline=triage.headline(),
        answer_title=saved.outcome.type.answer_heading,
        reasons_title=wording.reasons_title(saved.outcome),
        lines=triage.lines(shown),
        not_shown=len(triage.order) - len(shown),
        bands=[
            (
                f"{MARKS[band]} {NAMES[band]}",
                descriptions.band_range(saved.outcome, triage.bands, band),
                descriptions.band_record(saved, triage.bands, band),
            )
            for band in RANKED
        ],
        notes=triage.notes(),
        about=[
            descriptions.question(saved),
            *descriptions.provenance(saved),
            descriptions.interval_note(saved),
        ],
        verdict_title=saved.card.verdict_title,
        verdict=[f"{SIGNS[each.status]} {each.headline}" for each in saved.card.verdict],
    )

"""The list as a sheet to print and hand over."""

from datetime import datetime
from pathlib import Path

import numpy as np

from wardlight.core.triage import wording
from wardlight.core.triage.bands import BY_HAND, RANKED
from wardlight.core.triage.routine.since import Since
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.score_list import ScoreList
from wardlight.core.triage.triage_list import TriageList
from wardlight.core.validation.verdict_item import SIGNS

# Of those to assess by hand, and again of the ranked, so that neither crowds the other out.
MOST_LINES = 200


def handover_sheet(triage: TriageList, since: Since | None = None) -> str:
    """One HTML page, which needs no other file and runs no script."""
    saved, by_hand = triage.ward.saved, triage.counts[BY_HAND]
    shown = np.concatenate([part[:MOST_LINES] for part in np.split(triage.order, [by_hand])])
    shown = triage.in_groups(shown)
    triage.scored.explain(shown)
    return _render(
        file=triage.ward.patients.table.name,
        headline=triage.headline(),
        answer_title=saved.outcome.type.answer_heading,
        reasons_title=wording.reasons_title(saved.outcome),
        lines=(since or triage).lines(shown),
        since=since,
        worse=since.lines(since.worse[:MOST_LINES]) if since else [],
        listed_at=triage.choices.made,
        not_shown=len(triage.order) - len(shown),
        bands=[
            (
                triage.band_label(band),
                descriptions.band_range(saved.outcome, triage.bands, band),
                descriptions.band_record(saved, triage.bands, band),
            )
            for band in RANKED
        ],
        notes=triage.notes(),
        about_title="The model",
        about=[
            descriptions.question(saved),
            *descriptions.provenance(saved),
            descriptions.interval_note(saved),
            f"Its identifier is {saved.fingerprint}.",
        ],
        verdict_title=saved.card.verdict_title,
        verdict=[f"{SIGNS[each.status]} {each.headline}" for each in saved.card.verdict],
    )


def score_sheet(listed: ScoreList) -> str:
    """The same sheet for a bedside score. Alarms and those to assess by hand each have room."""
    by_hand = listed.is_by_hand[listed.order]
    places = np.where(by_hand, np.cumsum(by_hand), np.cumsum(~by_hand))
    shown = listed.order[places <= MOST_LINES]
    return _render(
        file=listed.table.name,
        headline=listed.headline(),
        answer_title=listed.formula.title,
        reasons_title=listed.reasons_title,
        lines=listed.lines(shown),
        not_shown=len(listed.order) - len(shown),
        bands=listed.key_to_bands(),
        notes=[],
        about_title="The score",
        about=listed.notes(),
        verdict=[],
    )


def _render(listed_at: datetime | None = None, **fields: object) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    sheet = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return sheet.render(
        made=f"{listed_at or datetime.now():%Y-%m-%d %H:%M}", **{"since": None, **fields}
    )

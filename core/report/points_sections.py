"""The points card, to read and to print."""

from itertools import groupby

import pandas as pd

from wardlight.core.outcomes.scales import RiskScale
from wardlight.core.phrases import counted
from wardlight.core.report.section import ReportSection
from wardlight.core.triage.explaining.points_card import MISSING, Finding, PointsCard

_MOST_NAMED = 4  # of the categories that share the commonest points
_OTHERS = "any other that the cohort had"


def card_sections(card: PointsCard, on_new_categories: str) -> tuple[ReportSection, ...]:
    if not card.findings:
        sentence = "No finding earned a point, so every patient gets the same answer."
        return (ReportSection("The points card", sentence, (), "", _answers(card)),)
    kind = card.model.outcome.type
    bands = [row for finding in card.findings for row in _bands(finding)]
    return (
        ReportSection(
            "The points card",
            f"Add up the points for {counted(len(card.findings), 'finding')}. "
            f"The total runs from 0 to {card.totals[-1]}.",
            (),
            "A value exactly on a cut-off belongs to the band that starts there. A missing finding "
            "scores as the cohort's median or commonest category does, which may be too little for "
            "this patient. A finding's points mean something only as part of this total."
            + on_new_categories,
            pd.DataFrame(bands, columns=["Finding", "Result", "Points"]),
        ),
        ReportSection(
            f"From the total to the {kind.scale.noun}",
            f"What each total means for {kind.question}.",
            (),
            "These are the triage list's own figures. They allow for the fact that a card does "
            "better on the patients that it was chosen on than on others.",
            _answers(card),
        ),
    )


def _bands(finding: Finding) -> list[tuple[str, str, str]]:
    *bands, missing = zip(finding.labels, finding.points.tolist(), strict=True)
    if finding.feature.is_categorical:
        alike: dict[int, list[str]] = {}
        for label, points in bands:
            alike.setdefault(points, []).append(label)
        most = max(alike.values(), key=len)
        bands = [
            (
                _OTHERS if labels is most and len(most) > _MOST_NAMED else "; ".join(labels),
                points,
            )
            for points, labels in sorted(alike.items())
        ]
    return [
        (finding.title * (place == 0), label, str(points))
        for place, (label, points) in enumerate([*bands, (MISSING, missing[1])])
    ]


def _answers(card: PointsCard) -> pd.DataFrame:
    """Neighbouring totals that read the same share a row."""
    kind, (main, *chances) = card.model.outcome.type, card.answers.values()
    cells = [map(kind.scale.text, main), *(map(RiskScale().text, each) for each in chances)]
    rows = []
    for texts, run in groupby(zip(card.totals, *cells, strict=True), key=lambda row: row[1:]):
        first, *others = (row[0] for row in run)
        rows.append((f"{first} to {others[-1]}" if others else str(first), *texts))
    headings = [name[0].upper() + name[1:] for name in card.answers]
    return pd.DataFrame(rows, columns=["Total", *headings])

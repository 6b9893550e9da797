"""From a check of past lists to a recalibration, and to the check as plain data."""

from dataclasses import asdict
from typing import Any

import numpy as np

from wardlight.core.analysis.later import LaterChoices, LaterFile
from wardlight.core.analysis.source import Source
from wardlight.core.audit import findings
from wardlight.core.audit.audit import Audit
from wardlight.core.errors import WardlightError
from wardlight.core.intake.features import DATE_UNIT
from wardlight.core.validation.splits import FEWEST_PATIENTS


def checked_patients(audit: Audit) -> LaterFile:
    """Their first inputs and their outcomes, as a file to validate and recalibrate on."""
    saved = audit.saved
    if saved is None or audit.models_note:
        problem = "Recalibration needs the saved model that made all of these lists."
        raise WardlightError(problem, "model", {"model": None})
    # Censoring is allowed for in validation. Other gaps would leave too many of the early events.
    patients = audit.answered.dropna(subset="row") if saved.outcome.horizon else audit.settled
    if len(patients) < FEWEST_PATIENTS:
        raise WardlightError(
            "It is too early to recalibrate: too few patients are from periods whose outcomes are "
            "nearly all known."
        )
    frame = audit.inputs.loc[patients.index]
    for each in saved.schema.inputs:
        if each.unit == DATE_UNIT and each.name in frame:
            frame[each.name] = frame[each.name].to_numpy().astype("datetime64[D]")
    for name in saved.outcome.columns:
        frame[name] = audit.outcomes.table.values[name].array.take(patients["row"].to_numpy(int))
    source = Source("the checked patients", frame.to_csv(index=False).encode())
    # They are as the model saw them, so nothing about them is still to be decided.
    shifts = LaterFile.beside(saved, source, LaterChoices()).matched().get().shifts
    choices = LaterChoices().fixed(accepted=frozenset(each.column for each in shifts))
    later = LaterFile.beside(saved, source, choices)
    ward = later.matched().get()
    again = saved.model.triage_scores(ward.X)
    said = patients["predicted"].to_numpy()
    if not ward.is_ready or len(again) != len(said) or np.isclose(again, said, 1e-3).mean() < 0.98:
        raise WardlightError(
            "These lists do not hold all that the model worked from. To recalibrate it, validate "
            "it on a file of these patients' findings and outcomes."
        )
    return later


def of_audit(audit: Audit) -> dict[str, Any]:
    return {
        "summary": findings.headline(audit),
        "lists": len(audit.lists),
        **asdict(audit.overall),
        "alarm": audit.alarm is not None,
        "auroc": audit.auroc,
        "by_period": audit.by_period,
        "by_band": audit.by_band,
        "overruled": audit.by_overruling,
        "missed": audit.missed["identifier"].tolist(),
        "drift": audit.drift,
        "verdict": findings.findings(audit),
        "notes": [*findings.cautions(audit), *audit.outcomes.notes, findings.ACTING],
    }

"""Who a patient is and when the prediction is made, as far as known before there is a cohort."""

from dataclasses import dataclass, replace

from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices, Reduction
from wardlight.core.intake.cohort import Cohort, settle_rows
from wardlight.core.intake.moment import usual_reduction
from wardlight.core.intake.patients import has_repeats
from wardlight.core.intake.table import Table


@dataclass(frozen=True)
class ProposedRows(Discreet):
    choices: CohortChoices  # None where even a proposal must wait for an answer
    repeats: bool = True  # a patient has several rows
    stay_repeats: bool = True  # and so does a stay
    readmits: bool = False
    parted: bool = False  # people who shared an identifier were told apart

    @classmethod
    def of(cls, cohort: Cohort) -> "ProposedRows":
        flow, grouping = cohort.flow, cohort.grouping
        repeats = has_repeats(grouping.patients)
        stay_repeats = cohort.choices.reduction != "rows" or flow.rows_kept > flow.stays
        readmits = flow.stays > flow.patients
        return cls(cohort.choices, repeats, repeats and stay_repeats, readmits, grouping.parted)


def propose_rows(table: Table, choices: CohortChoices) -> ProposedRows:
    try:
        rows, settled = settle_rows(table, choices, ask=True)
        timeline = rows.timed(settled).timeline
    except WardlightError:
        return ProposedRows(choices)
    stay_repeats = has_repeats(timeline.stays)
    how: Reduction = "rows"
    if stay_repeats or choices.admission:
        how = choices.reduction or usual_reduction(timeline, choices)
    return ProposedRows(
        replace(settled, reduction=how),
        has_repeats(rows.patients),
        stay_repeats,
        bool(timeline.stays.max(initial=0) > rows.patients.max(initial=0)),
        rows.grouping.parted,
    )

"""From the file's rows to the patients analysed."""

from wardlight.core.figures.flow import Stage, flow_diagram
from wardlight.core.intake.cohort import Cohort
from wardlight.core.phrases import counted
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.validation.study import Study


def flow_section(cohort: Cohort, study: Study) -> ReportSection:
    flow, kind = cohort.flow, cohort.sample.outcome.type
    left_out = [f"{counted(rows, 'row')} left out: {why}" for why, rows in flow.left_out]
    stages: list[Stage] = [(f"{counted(flow.rows, 'row')} in the file", left_out)]
    if flow.rows_kept != flow.patients:
        whose = f"stay, of {flow.stays:,}" if flow.stays > flow.patients else "patient"
        is_reduced = len(cohort.sample) < flow.rows_kept
        how = f"Reduced to one row per {whose}" if is_reduced else "Every row is used"
        stages.append((f"{counted(flow.rows_kept, 'row')} kept", [how]))
    patients = counted(flow.patients, "patient")
    in_words = " ".join(f"{line.rstrip('.')}." for box, aside in stages for line in (box, *aside))
    stages.append((f"{patients} analysed{kind.with_events(flow.events)}", []))
    stages.append((f"Tested by {study.splits.description}", []))
    # The range of a measurement would give away two patients' values.
    among = f": {kind.distribution(cohort.sample)}" * (kind.stratum_count > 1)
    return ReportSection(
        "Flow of patients",
        f"{patients} were analysed{among}.",
        (Panel("Flow of patients", flow_diagram(stages)),),
        in_words * bool(left_out),
    )

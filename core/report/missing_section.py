"""Three ways with missing values, side by side."""

import pandas as pd

from wardlight.core.figures.checks import interval_plot
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.validation.checks.missing_data import Handling, MissingData
from wardlight.core.validation.formats import RATIO, SHARE, cells, with_interval
from wardlight.core.validation.metrics import METRICS, Metric, overall_metrics
from wardlight.core.validation.paired import clear_sign, paired_difference

TITLE = "Missing data"
_CHANGE = Metric("Change", "", "+z.2g")


def missing_section(checked: MissingData) -> ReportSection:
    if checked.imputed is None:
        return ReportSection(TITLE, "No value is missing, so all three ways are the same.", (), "")
    ways = {"The default": checked.imputed.default, "Multiple imputation": checked.imputed.own}
    complete = "Complete cases are too few, in all or with one of the outcomes, to analyse alone."
    if checked.complete:
        ways["The default, on complete cases"] = checked.complete.default
        ways["Complete cases alone"] = checked.complete.own
        complete = f"Learning from complete cases alone {_against_default(checked.complete)}."
    kind = checked.imputed.own.outcome.type
    key, metrics = kind.check_metric, {name: overall_metrics(each) for name, each in ways.items()}
    rows = [
        {"Way": name, "Patients": f"{each.patient_count:,}"}
        | cells(metrics[name], key, kind.loss_metric)
        | {"Calibration slope": with_interval(RATIO, kind.calibration(each)["slope"])}
        for name, each in ways.items()
    ]
    estimates = [each[key] for each in metrics.values()]
    plot = interval_plot(list(ways), estimates, METRICS[key].label, estimates[0].value)
    return ReportSection(
        TITLE,
        f"{SHARE.format(checked.missing_share)} of the values are missing, and "
        f"{SHARE.format(checked.complete_share)} of the {checked.imputed.own.unit} have every one. "
        f"Multiple imputation {_against_default(checked.imputed)}. {complete}",
        (Panel("Three ways with missing values; the dashed line is the default", plot),),
        f"The default is the model's own way, as in triage. {checked.method}",
        pd.DataFrame(rows),
    )


def _against_default(way: Handling) -> str:
    key = way.own.outcome.type.loss_metric
    gap = paired_difference(way.own, way.default)[key]
    answer = ("makes no clear difference", "does clearly worse", "does clearly better")
    return (
        f"{answer[clear_sign(gap, way.default)]}: {METRICS[key].label} changes by "
        f"{with_interval(_CHANGE, gap)}"
    )

"""An external validation and its recalibration, ready to be shown."""

import numpy as np
import pandas as pd

from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.figures import performance, regression
from wardlight.core.report.calibration_section import calibration_measures, calibration_panel
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.triage.bands import HIGH, NAMES, RANKED
from wardlight.core.validation import cuts
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.metrics import METRICS, overall_metrics
from wardlight.core.validation.paired import error_metric, paired_difference

DEVELOPMENT, EXTERNAL = "Development", "External"


def external_section(external: External) -> ReportSection:
    card, sample, predictions = external.saved.card, external.sample, external.predictions
    before = card.recalibration or card.development
    rows = [("Patients", f"{before.patients:,}", f"{sample.patient_count:,}")]
    if sample.outcome.is_binary:
        rows.append((sample.outcome.event_label, f"{before.events:,}", f"{sample.event_count:,}"))
        other = Panel("Decision curve", performance.decision_curves({"Model": predictions}))
    else:
        other = Panel("Errors", regression.error_histogram(predictions))
    for name, estimate in external.metrics.items():
        then, now = (with_interval(METRICS[name], e) for e in (before.metrics[name], estimate))
        rows.append((METRICS[name].label, then, now))
    key = "auroc" if sample.outcome.is_binary else "rmse"
    metric = METRICS[key]
    sentence = (
        f"On these {sample.patient_count:,} patients {metric.label} is "
        f"{with_interval(metric, external.metrics[key])}, against "
        f"{metric.format(before.metrics[key].value)} before."
    )
    cut = card.threshold
    threshold = "" if cut is None else f" It flags from a risk of {cuts.printed(cut)}."
    method = (
        f"The model is frozen: nothing is learnt from {external.name}.{threshold} The earlier "
        f"figures come from {before.how}."
    )
    return ReportSection(
        f"External validation: {external.name}",
        sentence,
        (calibration_panel(predictions), other),
        method,
        pd.DataFrame(rows, columns=["Measure", _earlier_name(external), EXTERNAL]),
    )


def recalibration_section(external: External, done: Recalibration) -> ReportSection:
    sides = {"As it was": external.predictions, "Recalibrated": done.cross_validated}
    table = pd.DataFrame({name: calibration_measures(side) for name, side in sides.items()})
    key = error_metric(external.sample.outcome)
    was, now = (overall_metrics(side)[key] for side in sides.values())
    metric = METRICS[key]
    table.loc[metric.label] = [with_interval(metric, was), with_interval(metric, now)]
    table = pd.concat([pd.DataFrame(map(_flags, (external, done.after)), list(sides)).T, table])
    change = (
        f"its {metric.label} goes from {metric.format(was.value)} to {metric.format(now.value)}"
    )
    helps = paired_difference(done.cross_validated, external.predictions)[key].high < 0
    subject = "risks" if external.sample.outcome.is_binary else "predictions"
    answer = f"Its {subject} are {'truer' if helps else 'not clearly truer'} here"
    return ReportSection(
        "Recalibration",
        f"{_change_of_flags(external, done.after)} {answer}: {change}.",
        tuple(calibration_panel(side, name) for name, side in sides.items()),
        f"{done.describe()} Flags and bands are those that it gives these patients. The other "
        "figures are cross-validated, since the patients that a correction was learnt from would "
        "flatter it.",
        table.reset_index(names="Measure"),
    )


def _change_of_flags(before: External, after: External) -> str:
    was, now = (_flagged(side) for side in (before, after))
    everyone = f"{len(after.sample):,} {after.predictions.unit}"
    does = "flags" if after.confusion else "gives high priority to"
    return f"Recalibrated, it {does} {now:,} of these {everyone}, against {was:,} before."


def _flagged(external: External) -> int:
    counts = external.confusion
    return round(counts.tp + counts.fp) if counts else external.band_counts[HIGH]


def _flags(external: External) -> dict[str, str]:
    rows = {}
    if (cut := external.saved.card.threshold) is not None:
        rows = {"Threshold": cuts.printed(cut), "Flagged": f"{_flagged(external):,}"}
        for name in ("sensitivity", "specificity"):
            rows[METRICS[name].label] = with_interval(METRICS[name], external.metrics[name])
    return rows | {f"{NAMES[band]} band": f"{external.band_counts[band]:,}" for band in RANKED}


def typical_patients(external: External) -> pd.DataFrame:
    """The two cohorts side by side, from no more of the first than a model file remembers."""
    summary, sample = external.saved.summary, external.sample
    rows = []
    for index in external.saved.model.used_features:
        feature, values = sample.features[index], sample.X[:, index]
        values = values[~np.isnan(values)]
        if feature.is_categorical:
            level = int(summary.typical[index])
            name = f"{feature.name}: {feature.levels[level]}"
            first = f"{summary.level_shares[index][level]:.1%}"
            second = f"{(values == level).mean():.1%}" if len(values) else "–"
        else:
            name = f"{feature.name}, median"
            first = f"{summary.typical[index]:.4g}"
            second = f"{np.median(values):.4g}" if len(values) else "–"
        rows.append((name, first, second))
    return pd.DataFrame(rows, columns=["Finding", DEVELOPMENT, EXTERNAL])


def _earlier_name(external: External) -> str:
    return "At recalibration" if external.saved.card.recalibration else DEVELOPMENT

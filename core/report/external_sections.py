"""An external validation and its recalibration, ready to be shown."""

import numpy as np
import pandas as pd

from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.report.calibration_section import calibration_measures
from wardlight.core.report.class_table import class_table
from wardlight.core.report.section import ReportSection
from wardlight.core.report.views import view_of
from wardlight.core.triage.bands import NAMES, RANKED
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.metrics import METRICS, overall_metrics
from wardlight.core.validation.paired import paired_difference

DEVELOPMENT, EXTERNAL = "Development", "External"


def external_section(external: External) -> ReportSection:
    card, sample = external.saved.card, external.sample
    before = card.recalibration or card.development
    rows = [("Patients", f"{before.patients:,}", f"{sample.patient_count:,}")]
    view = view_of(sample.outcome)
    rows += view.external_counts(before.events, sample.event_count)
    for name, estimate in external.metrics.items():
        then, now = (with_interval(METRICS[name], e) for e in (before.metrics[name], estimate))
        rows.append((METRICS[name].label, then, now))
    key = sample.outcome.type.check_metric
    metric = METRICS[key]
    sentence = (
        f"On these {sample.patient_count:,} patients {metric.label} is "
        f"{with_interval(metric, external.metrics[key])}, against "
        f"{metric.format(before.metrics[key].value)} before."
    )
    threshold = view.external_method(card.threshold)
    method = (
        f"The model is frozen: nothing is learnt from {external.name}.{threshold} The earlier "
        f"figures come from {before.how}."
    )
    return ReportSection(
        f"External validation: {external.name}",
        sentence,
        view.external_panels(external),
        method,
        pd.DataFrame(rows, columns=["Measure", _earlier_name(external), EXTERNAL]),
        class_table(external.predictions, card.threshold),
    )


def recalibration_section(external: External, done: Recalibration) -> ReportSection:
    sides = {"As it was": external.predictions, "Recalibrated": done.cross_validated}
    table = pd.DataFrame({name: calibration_measures(side) for name, side in sides.items()})
    kind, view = external.sample.outcome.type, view_of(external.sample.outcome)
    key = kind.loss_metric
    was, now = (overall_metrics(side)[key] for side in sides.values())
    metric = METRICS[key]
    table.loc[metric.label] = [with_interval(metric, was), with_interval(metric, now)]
    table = pd.concat([pd.DataFrame(map(_flags, (external, done.after)), list(sides)).T, table])
    change = (
        f"its {metric.label} goes from {metric.format(was.value)} to {metric.format(now.value)}"
    )
    helps = paired_difference(done.cross_validated, external.predictions)[key].high < 0
    answer = f"Its {kind.scale.plural} are {'truer' if helps else 'not clearly truer'} here"
    return ReportSection(
        "Recalibration",
        f"{_change_of_flags(external, done.after)} {answer}: {change}.",
        tuple(view.calibration_panel(side, name) for name, side in sides.items()),
        f"{done.describe()} Flags and bands are those that it gives these patients. The other "
        "figures are cross-validated, since the patients that a correction was learnt from would "
        "flatter it.",
        table.reset_index(names="Measure"),
    )


def _change_of_flags(before: External, after: External) -> str:
    view = view_of(after.sample.outcome)
    was, now = map(view.flagged, (before, after))
    everyone = f"{len(after.sample):,} {after.predictions.unit}"
    return f"Recalibrated, it {view.flag_verb} {now:,} of these {everyone}, against {was:,} before."


def _flags(external: External) -> dict[str, str]:
    rows = view_of(external.sample.outcome).flag_cells(external, external.saved.card.threshold)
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
            name = f"{feature.label}, median"
            first = f"{summary.typical[index]:.4g}"
            second = f"{np.median(values):.4g}" if len(values) else "–"
        rows.append((name, first, second))
    return pd.DataFrame(rows, columns=["Finding", DEVELOPMENT, EXTERNAL])


def _earlier_name(external: External) -> str:
    return "At recalibration" if external.saved.card.recalibration else DEVELOPMENT

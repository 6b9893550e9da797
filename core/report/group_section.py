"""Performance group by group, in words, pictures and a table."""

from dataclasses import replace

import pandas as pd

from wardlight.core.figures.checks import interval_plot
from wardlight.core.phrases import listed
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.validation import cuts
from wardlight.core.validation.checks.by_group import ByGroup, GroupResult
from wardlight.core.validation.confusion import threshold_metrics
from wardlight.core.validation.formats import AMOUNT, RATIO, with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS

BY_CHANCE = "By chance alone, about one interval in twenty will stand out."


def without_names(checked: ByGroup) -> ByGroup:
    """Number the groups of a column whose values could identify someone."""
    if not checked.is_private:
        return checked
    results = (replace(r, label=f"Group {n}") for n, r in enumerate(checked.results, start=1))
    return replace(checked, results=tuple(results))


def group_section(checked: ByGroup, cut: float | None) -> ReportSection:
    is_binary = cut is not None
    key, right = ("auroc", 1.0) if is_binary else ("rmse", 0.0)
    bias_name = "Observed : expected" if is_binary else "Mean error"
    rated = [result for result in checked.results if result.metrics]
    names = [result.label for result in rated]
    overall = checked.overall[key].value
    panels = (
        Panel(
            "The dashed line is all groups together",
            interval_plot(names, [r.metrics[key] for r in rated], METRICS[key].label, overall),
        ),
        Panel(
            f"Right of the line, {'risks are too low' if is_binary else 'it predicts too high'}",
            interval_plot(names, [r.metrics["bias"] for r in rated], bias_name, right),
        ),
    )
    title = f"{'Each group held out' if checked.is_held_out else 'Subgroups'}: {checked.column}"
    table = pd.DataFrame([_row(result, cut, bias_name) for result in checked.results]).fillna("–")
    method = f"{checked.method} {BY_CHANCE}"
    if cut is not None:
        method += f" Sensitivity and specificity are at a risk of {cuts.printed(cut)}."
    return ReportSection(title, _sentence(checked, rated, key, right), panels, method, table)


def _sentence(checked: ByGroup, rated: list[GroupResult], key: str, right: float) -> str:
    overall = checked.overall[key]
    above = [r.label for r in rated if r.metrics["bias"].low > right]
    below = [r.label for r in rated if r.metrics["bias"].high < right]
    if key == "auroc":
        worse = [r.label for r in rated if r.metrics[key].high < overall.value]
        faults = {
            "It ranks less well": worse,
            "Risks are too low": above,
            "Risks are too high": below,
        }
    else:
        worse = [r.label for r in rated if r.metrics[key].low > overall.value]
        faults = {
            "Errors are larger": worse,
            "It predicts too high": above,
            "It predicts too low": below,
        }
    found = [
        f"{fault} for {listed([f'“{n}”' for n in names])}."
        for fault, names in faults.items()
        if names
    ]
    answer = " ".join(found) or "No group clearly stands out, though a small one could hide a gap."
    if len(rated) < 2:
        answer = "The groups are too small to compare."
    return (
        f"{answer} Over all groups, {METRICS[key].label} is {with_interval(METRICS[key], overall)}."
    )


def _row(result: GroupResult, cut: float | None, bias_name: str) -> dict[str, str]:
    predictions = result.predictions
    row = {"Group": result.label, "Patients": f"{predictions.patient_count:,}"}
    if not result.metrics:
        return row
    shown: dict[str, Estimate] = {
        name: result.metrics[name] for name in ("auroc", "rmse", "mae") if name in result.metrics
    }
    if cut is not None:
        row["Events"] = f"{predictions.take(predictions.y == 1).patient_count:,}"
        at_cut = threshold_metrics(predictions, predictions.predicted >= cut)
        shown |= {name: at_cut[name] for name in ("sensitivity", "specificity")}
    row |= {METRICS[name].label: with_interval(METRICS[name], e) for name, e in shown.items()}
    row[bias_name] = with_interval(AMOUNT if cut is None else RATIO, result.metrics["bias"])
    return row

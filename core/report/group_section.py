"""Performance group by group, in words, pictures and a table."""

from dataclasses import replace

import pandas as pd

from wardlight.core.figures.checks import interval_plot
from wardlight.core.phrases import listed
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.report.views import view_of
from wardlight.core.report.views.base import OutcomeView
from wardlight.core.validation.checks.by_group import ByGroup, GroupResult
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.formats import with_interval
from wardlight.core.validation.metrics import METRICS

BY_CHANCE = "By chance alone, about one interval in twenty will stand out."


def without_names(checked: ByGroup) -> ByGroup:
    """Number the groups of a column whose values could identify someone."""
    if not checked.is_private:
        return checked
    results = (replace(r, label=f"Group {n}") for n, r in enumerate(checked.results, start=1))
    return replace(checked, results=tuple(results))


def group_section(checked: ByGroup, cut: Cut) -> ReportSection:
    outcome = checked.results[0].predictions.outcome
    key, view = outcome.type.check_metric, view_of(outcome)
    bias = view.bias
    rated = [result for result in checked.results if result.metrics]
    names = [result.label for result in rated]
    overall = checked.overall[key].value
    panels = (
        Panel(
            "The dashed line is all groups together",
            interval_plot(names, [r.metrics[key] for r in rated], METRICS[key].label, overall),
        ),
        Panel(
            f"Right of the line, {bias.above.lower()}",
            interval_plot(names, [r.metrics["bias"] for r in rated], bias.metric.label, bias.right),
        ),
    )
    title = f"{'Each group held out' if checked.is_held_out else 'Subgroups'}: {checked.column}"
    table = pd.DataFrame([_row(result, cut, view) for result in checked.results]).fillna("–")
    method = f"{checked.method} {BY_CHANCE}{view.group_method(cut)}"
    return ReportSection(title, _sentence(checked, rated, key, view), panels, method, table)


def _sentence(checked: ByGroup, rated: list[GroupResult], key: str, view: OutcomeView) -> str:
    overall, bias, is_worse = checked.overall[key], view.bias, METRICS[key].is_clearly_worse
    faults = {
        view.worse_words: [r.label for r in rated if is_worse(r.metrics[key], overall.value)],
        bias.above: [r.label for r in rated if r.metrics["bias"].low > bias.right],
        bias.below: [r.label for r in rated if r.metrics["bias"].high < bias.right],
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


def _row(result: GroupResult, cut: Cut, view: OutcomeView) -> dict[str, str]:
    row = {"Group": result.label, "Patients": f"{result.predictions.patient_count:,}"}
    if not result.metrics:
        return row
    bias = {view.bias.metric.label: with_interval(view.bias.metric, result.metrics["bias"])}
    return row | view.group_cells(result, cut) | bias

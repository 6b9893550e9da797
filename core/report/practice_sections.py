"""The test against current practice, in words and tables."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil, floor

import pandas as pd

from wardlight.core.figures.performance import calibration_plot
from wardlight.core.phrases import counted
from wardlight.core.report.calibration_section import calibration_measures
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.validation.formats import cells, with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS, overall_metrics
from wardlight.core.validation.paired import clear_sign
from wardlight.core.validation.practice import AtEqualAlarms, PracticeTest
from wardlight.core.validation.predictions import Predictions


def practice_sections(tests: Iterable[PracticeTest]) -> tuple[ReportSection, ...]:
    """Each with its cautions before its answer."""
    found = []
    for test in tests:
        first, *rest = sections_of(test)
        found += [replace(first, sentence=" ".join([*cautions(test), first.sentence])), *rest]
    return tuple(found)


def sections_of(test: PracticeTest) -> list[ReportSection]:
    title = f"Against current practice: {test.rival.column}"
    section = ReportSection(title, answer(test), (), _method(test), _rows(test), _by_event(test))
    if test.as_it_stands is None:
        return [section]
    return [section, _as_it_stands(test, test.as_it_stands)]


def answer(test: PracticeTest) -> str:
    name, held_out = test.rival.column, test.model.held_out
    model = f"the model without {name}" if test.is_refitted_without else "the model"
    if test.counts:
        count = test.counts[0]
        rule = f"When it is {test.use.cut_off}, {name}" if test.use.cut_off else name
        return (
            f"{rule} raises {counted(round(count.alarms), 'alarm')} in "
            f"{len(held_out) / held_out.repeat_count:,.0f} {held_out.unit}, and finds "
            f"{round(count.found):,} of the {count.events:,.0f} with “{count.event}”. With as many "
            f"alarms, {model} finds {_more(count, count.model)}. Both together find "
            f"{_more(count, count.both)}."
        )
    loss = held_out.outcome.type.loss_metric
    words = {-1: "better than", 0: "not clearly different from", 1: "worse than"}
    alone, both = (words[clear_sign(each[loss], held_out)] for each in test.minus_practice.values())
    return f"By {METRICS[loss].label}, {model} is {alone} {name}. Both together are {both} {name}."


def cautions(test: PracticeTest) -> list[str]:
    name, held_out = test.rival.column, test.model.held_out
    kind, found = held_out.outcome.type, []
    if len(test.left_out):
        found.append(_left_out(test))
    if test.rival.is_predictor:
        found.append(
            f"{name} is also a predictor, so the model as it stands is “both together”."
            + (
                " It has no other predictor, so all three rows rest on it."
                if not test.is_refitted_without
                else " It was fitted again without it, to see whether it could replace it."
            )
        )
    elif test.model.recipe.selection != "all":
        found.append(f"Feature selection may leave {name} out of “both together”.")
    if not test.counts and test.has_events:
        found.append(f"To count the patients found, give the cut-off at which {name} is acted on.")
    if test.use.cut_off and not test.counts:
        found.append(f"The outcome has no event to find, so the cut-off of {name} is not used.")
    for count in test.counts[:1]:
        share = count.alarms * held_out.repeat_count / len(held_out)
        if share in (0, 1):
            found.append(f"{name} raises an alarm for {'everyone' if share else 'nobody'} here.")
        elif count.found < share * count.events:
            found.append(
                f"These alarms of {name} find fewer than as many raised at random would. Check "
                "which side of its cut-off is the worse."
            )
    if not test.confirmed and test.minus_practice["model"][kind.loss_metric].value < 0:
        found.append("A lead counts only once the predictors are confirmed as known in time.")
    return found


def _left_out(test: PracticeTest) -> str:
    kind, unit = test.kept.outcome.type, test.model.held_out.unit
    how_many, lacking = counted(len(test.left_out), unit[:-1]), " or ".join(test.lacking)
    text = (
        f"This leaves out {how_many} with no value for {lacking}. A blank is "
        f"seldom chance. Of those, {kind.level_in(test.left_out)}. Of the "
        f"{len(test.kept):,} compared, {kind.level_in(test.kept)}."
    )
    for way, count in test.on_everyone.items():
        blank = f", if a blank raises {way}" if way else ""
        text += (
            f" On everyone{blank}, practice finds {round(count.found):,} of {count.events:,.0f} "
            f"with {counted(round(count.alarms), 'alarm')}, and the model "
            f"{_more(count, count.model)}."
        )
    return text


def _gap(count: AtEqualAlarms, more: Estimate) -> int:
    """Between the rounded counts, so that the table adds up."""
    return round(count.found + more.value) - round(count.found)


def _signed(gap: int) -> str:
    return f"{abs(gap):,} {'fewer' if gap < 0 else 'more'}" if gap else "no more"


def _more(count: AtEqualAlarms, more: Estimate) -> str:
    ends = f"{_signed(floor(more.low))} to {_signed(ceil(more.high))}"
    doubt = ", so it may be chance" if floor(more.low) <= 0 <= ceil(more.high) else ""
    gap = _gap(count, more)
    return f"{_signed(gap)} (95% interval {ends}{doubt if gap else ''})"


def _cell(count: AtEqualAlarms, more: Estimate) -> str:
    gaps = (_gap(count, more), floor(more.low), ceil(more.high))
    return "{} ({} to {})".format(*(f"{gap:+,}" if gap else "0" for gap in gaps))


def _rows(test: PracticeTest) -> pd.DataFrame:
    kind, name = test.kept.outcome.type, test.rival.column
    model = "The model without it" if test.is_refitted_without else "The model"
    labels = {"practice": name, "model": model, "both": "Both together"}
    rows = []
    for key, label in labels.items():
        row = {"Judged by": label}
        for count in test.counts[:1]:
            more: Estimate | None = getattr(count, key, None)
            row["Alarms"] = f"{count.alarms:,.0f}"
            found = count.found + (more.value if more else 0)
            row[f"Found, of {count.events:,.0f}"] = f"{round(found):,}"
            row["More found"] = _cell(count, more) if more else ""
        row |= cells(test.metrics[key], kind.skill_metric, kind.loss_metric)
        gap, metric = test.minus_practice.get(key), METRICS[kind.loss_metric]
        cell = with_interval(metric, gap[kind.loss_metric]) if gap else ""
        rows.append(row | {f"{metric.label} − practice's": cell})
    return pd.DataFrame(rows)


def _by_event(test: PracticeTest) -> pd.DataFrame | None:
    rows = [
        {
            "For finding": count.event,
            "Alarms": f"{count.alarms:,.0f}",
            "Practice finds": f"{round(count.found):,} of {count.events:,.0f}",
            "The model, more": _cell(count, count.model),
            "Both together, more": _cell(count, count.both),
        }
        for count in test.counts
    ]
    return pd.DataFrame(rows) if len(rows) > 1 else None


def _method(test: PracticeTest) -> str:
    name, outcome = test.rival.column, test.kept.outcome
    parts = [
        f"The model is {test.model.recipe.describe(outcome.kind)}. “Both together” is the same "
        f"method with {name} among its predictors, fitted inside the same folds. In each training "
        f"fold, {name} is also calibrated to these patients. Brackets hold 95% intervals."
    ]
    if test.counts:
        parts.append(
            "The model's alarms go to its highest held-out risks, and patients who tie share the "
            "last ones. The interval is for another cohort of this size: it resamples patients, "
            "and matches the alarms again each time."
        )
    if test.counts and test.among > 1:
        parts.append(f"Its lower end allows for the luck of the best of {test.among:,} tries.")
    if test.counts and test.model.held_out.weights is not None:
        parts.append("Events are estimates, weighted to stand for those who were censored.")
    if test.rival.has_own_levels:
        return " ".join([*parts, "Its levels are turned into chances here, as fairness needs."])
    return " ".join([*parts, *test.rival.notes])


def _as_it_stands(test: PracticeTest, risks: Predictions) -> ReportSection:
    name, kind = test.rival.column, risks.outcome.type
    metrics = overall_metrics(risks)
    measures = cells(metrics, kind.skill_metric, kind.loss_metric) | calibration_measures(risks)
    scale = "fraction" if test.use.probability == "fraction" else "percentage"
    is_reversed = metrics[kind.skill_metric].high < kind.chance
    return ReportSection(
        f"{name}, as it stands",
        f"Read as a {scale}, {name} gives “{kind.subject}” a mean risk of "
        f"{risks.predicted.mean():.1%}, where {risks.mean(risks.y):.1%} had it. "
        + (
            "It falls as the risk rises, so it may be the chance of the opposite, or no chance."
            if is_reversed
            else kind.calibration_item(risks).sentence
        ),
        (Panel(f"Calibration of {name}", calibration_plot(risks)),),
        "Nothing is fitted here. A stated 0 or 100% counts as 0.5% from that end, or as the "
        "nearest other value if that is closer.",
        pd.DataFrame(measures.items(), columns=["Measure", "Value (95% interval)"]),
    )

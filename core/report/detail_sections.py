"""What a reviewer asks of a model's performance, beyond its headline."""

from math import isinf

import pandas as pd

from wardlight.core.dataset import Dataset
from wardlight.core.equation.description import Description
from wardlight.core.report.section import ReportSection
from wardlight.core.validation import cuts
from wardlight.core.validation.evaluation import Cut, Evaluation, Threshold
from wardlight.core.validation.formats import RATIO, SHARE, with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS, Metric, overall_metrics
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.predictive_values import at_cut, predictive_values, round_thresholds

_SHARES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
_RATIOS = {"lr_positive": "LR+", "lr_negative": "LR−"}
_IN_USE = "As in use"


def detail_sections(
    evaluation: Evaluation, threshold: Threshold, apparent: Predictions | None
) -> tuple[ReportSection, ...]:
    cut = evaluation.cut(threshold)
    beside = (apparent_section(apparent, evaluation, cut),) if apparent else ()
    return *predictive_sections(evaluation, cut), *beside


def predictive_sections(evaluation: Evaluation, cut: Cut) -> tuple[ReportSection, ...]:
    """None for an outcome that flags nobody."""
    held_out = evaluation.held_out
    flags, in_use = held_out.outcome.type.flags(held_out, cut), at_cut(held_out, cut)
    if not flags:
        return ()
    is_single, rows = len(flags) == 1, []
    for name, (event, _) in flags.items():
        rows.append({"For": name, "Threshold": _IN_USE} | _cells(in_use[name]))
        rows += [
            {"For": name, "Threshold": cuts.printed(risk)}
            | _cells(predictive_values(event, event.predicted >= risk))
            for risk in round_thresholds(event, is_single)
        ]
    table, (name, first) = pd.DataFrame(rows), next(iter(in_use.items()))
    chosen = table["Threshold"] == _IN_USE
    tables = [table[chosen].drop(columns="Threshold"), table[~chosen]]
    sentence = "The first table is for the answers that the model gives. The second shows what "
    sentence += "flagging at other chances would do."
    if is_single:
        tables = [table.drop(columns="For").replace(_IN_USE, f"{cuts.printed(cut)}, in use")]
        sides = {"flagged": first["ppv"].value, "not flagged": 1 - first["npv"].value}
        sentence = " ".join(
            f"Of those {side}, {SHARE.format(share)} had “{name}”."
            if share >= 0
            else f"At this threshold nobody is {side.replace('not flagged', 'cleared')}."
            for side, share in sides.items()
        )
    method = (
        "On held-out patients, with 95% intervals. The positive predictive value (PPV) is the "
        "share of those flagged who had the outcome, and the negative (NPV) the share of the rest "
        "who did not. Both hold only where the outcome is as common as here. The likelihood ratios "
        "multiply a patient's odds: LR+ if flagged, and LR− if not. Intervals are Wilson's, "
        "combined for the ratios by Donner and Zou's method. A threshold picked from this table "
        "will do a little worse in new patients."
    )
    used = (each for each in tables if len(each))
    return (ReportSection("Predictive values by threshold", sentence, (), method, *used),)


def _cells(values: dict[str, Estimate]) -> dict[str, str]:
    shares = {label: with_interval(SHARE, values[key]) for key, label in _SHARES.items()}
    ratios = {label: with_interval(_LIKELIHOOD, values[key]) for key, label in _RATIOS.items()}
    return {"Flagged": SHARE.format(values["flagged"].value)} | shares | ratios


class _Likelihood(Metric):
    def format(self, value: float) -> str:
        if isinf(value):
            return "∞"
        return f"{value:,.0f}" if value >= 100 else super().format(value)


_LIKELIHOOD = _Likelihood("Likelihood ratio", "", ".2f")


def apparent_predictions(sample: Dataset, description: Description) -> Predictions:
    return Predictions.of(sample, description.model.predict(sample.X))


def apparent_section(apparent: Predictions, evaluation: Evaluation, cut: Cut) -> ReportSection:
    held_out, kind = evaluation.held_out, apparent.outcome.type
    own, tested = (
        overall | kind.threshold_metrics(each, cut)
        for each, overall in ((apparent, overall_metrics(apparent)), (held_out, evaluation.overall))
    )
    pairs = [(METRICS[name].label, METRICS[name], own[name], tested[name]) for name in tested]
    slopes = (kind.calibration(each)["slope"] for each in (apparent, held_out))
    pairs.append(("Calibration slope", RATIO, next(slopes), next(slopes)))
    rows = [
        (label, metric.format(seen.value), with_interval(metric, unseen))
        for label, metric, seen, unseen in pairs
    ]
    key = kind.check_metric
    metric = METRICS[key]
    return ReportSection(
        "Apparent and held-out performance",
        f"{metric.label} is {metric.format(own[key].value)} on the patients that the model learnt "
        f"from, and {metric.format(tested[key].value)} on patients held out.",
        (),
        "Apparent figures are the final model's, on the whole cohort that it was fitted to. They "
        "flatter it, and the gap shows by about how much. Quote the held-out figures.",
        pd.DataFrame(rows, columns=["Measure", "Apparent", "Held out (95% interval)"]),
    )

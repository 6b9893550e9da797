"""What the model is: its equation and curves, or else what it relies on."""

from collections.abc import Iterator

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.equation.description import Description
from wardlight.core.equation.equation import Effect, Equation
from wardlight.core.equation.nomogram import nomogram_of
from wardlight.core.figures.effects import Curve, effect_plots, ratio_axis, reliance_bars
from wardlight.core.figures.nomogram import nomogram_figure
from wardlight.core.phrases import listed
from wardlight.core.report.equation_section import equation_section, ratio_name, ratios_section
from wardlight.core.report.points_sections import card_sections
from wardlight.core.report.section import Panel, ReportSection

MOST_BARS, MOST_CURVES, MOST_CATEGORIES, MOST_ON_NOMOGRAM = 15, 12, 8, 20
_CURVE_POINTS = 41


def model_sections(description: Description) -> tuple[ReportSection, ...]:
    if description.card:
        return card_sections(description.card, description.on_new_categories)
    equation = description.equation
    if equation is None:
        return _reliance(description), _effects(description)
    first = [ratios_section(description, equation)]
    if any(effect.form == "curve" for effect in equation.effects):
        first.insert(0, _curves(description, equation))
    return *first, equation_section(description, equation), *_nomogram(description, equation)


def _by_reliance(description: Description) -> list[int]:
    importance = description.summary.importance
    return sorted(description.model.used_features.tolist(), key=lambda at: -importance[at])


def _tried(description: Description, place: int) -> Floats:
    """A finding's commonest categories, or the middle 98% of its values."""
    summary = description.summary
    if shares := summary.level_shares[place]:
        return np.sort(np.argsort(np.negative(shares), stable=True)[:MOST_CATEGORIES]).astype(float)
    usual = summary.quantiles[place, 1:-1]
    usual = usual if usual[0] < usual[-1] else summary.quantiles[place]
    return np.union1d(np.linspace(usual[0], usual[-1], _CURVE_POINTS), usual)


def _which(shown: int, description: Description) -> str:
    count = len(description.model.used_features)
    return "Every finding" if shown >= count else f"The top {shown} of {count:,} findings"


def _reliance(description: Description) -> ReportSection:
    features, importance = description.model.features, description.summary.importance
    shares = {features[at].name: importance[at] for at in _by_reliance(description)[:MOST_BARS]}
    return ReportSection(
        "What it relies on",
        f"This model has no equation to print. It relies most on {listed(list(shares)[:3])}.",
        (Panel(_which(len(shares), description), reliance_bars(shares)),),
        "The model is fitted to the whole cohort. Each finding in turn is swapped for the typical "
        "value, to see how far patients' answers move. That shows what the model uses; the "
        "Importance check shows whether it helps with other patients.",
    )


def _effects(description: Description) -> ReportSection:
    model, kind, curves = description.model, description.model.outcome.type, []
    for place in _by_reliance(description)[:MOST_CURVES]:
        values = _tried(description, place)
        rows = np.tile(description.summary.typical, (len(values), 1))
        rows[:, place] = values
        curves.append(Curve(model.features[place], values, model.triage_scores(rows)[:, None]))
    first, text = curves[0], kind.scale.text
    axis = {"tickformat": kind.scale.tick_format.replace(".0%", ".1~%"), "hoverformat": ""}
    return ReportSection(
        "Each finding's effect",
        f"For an otherwise typical patient, {first.feature.name} alone moves the "
        f"{kind.scale.noun} between {text(first.answers.min())} and {text(first.answers.max())}.",
        (Panel(kind.answer_title, effect_plots(curves, axis, [""])),),
        f"{_which(len(curves), description)}, over the middle 98% of patients' values, with the "
        "others at their median or commonest value. In this model a finding's effect may differ "
        "from one patient to the next, which the Triage page shows. No cause is implied.",
    )


def _curves(description: Description, equation: Equation) -> ReportSection:
    effects, bands = {effect.place: effect for effect in equation.effects}, description.bands
    are_ratios, name = equation.link != "none", ratio_name(description)

    def shown(changes: Floats) -> Floats:
        return np.exp(changes.clip(-30, 30)) if are_ratios else changes

    def curve(effect: Effect) -> Curve:
        values = _tried(description, effect.place)
        heights, band = effect.heights(values), None
        if bands and equation.sums == 1:
            reach = bands.reaches(effect.inputs, effect.contrasts(values, effect.reference), 0)
            band = shown(heights[:, 0] - reach), shown(heights[:, 0] + reach)
        return Curve(effect.feature, values, shown(heights), band)

    curves = [curve(effects[place]) for place in _by_reliance(description)[:MOST_CURVES]]
    axis = ratio_axis(np.vstack([each.answers for each in curves])) if are_ratios else {}
    series = equation.answers[: equation.sums]
    against = f" Classes are set against {equation.reference_class}."
    banded = (
        " The 95% bands are Bayesian: they allow for the penalty, and hold on average along the "
        "curves, not at every point."
    )
    return ReportSection(
        "Each finding's curve",
        "The model adds up one curve for each finding. It relies most on "
        f"{listed(each.feature.name for each in curves[:3])}.",
        (
            Panel(
                f"{name.capitalize()}, against the median or the reference category",
                effect_plots(curves, axis | {"hoverformat": ".3g"}, series),
            ),
        ),
        f"{_which(len(curves), description)}, over the middle 98% of patients' values."
        f"{against * bool(equation.reference_class)}{banded * bool(curves[0].band)}",
    )


def _nomogram(description: Description, equation: Equation) -> Iterator[ReportSection]:
    summary, count = description.summary, len(equation.effects)
    if (nomogram := nomogram_of(equation, summary.low, summary.high)) is None:
        return
    if count > MOST_ON_NOMOGRAM:
        sentence = f"A nomogram holds up to {MOST_ON_NOMOGRAM} findings, and this model has "
        yield ReportSection("Nomogram", f"{sentence}{count:,}.", (), "Keep fewer to see one.")
        return
    title = description.model.outcome.type.answer_title
    names = [f"Risk of {answer}" if answer else title for answer in equation.answers]
    yield ReportSection(
        "Nomogram",
        "Read each finding's points off the top scale, add them up, and read the answer beneath "
        "the total.",
        (Panel("The whole model, for pencil and ruler", nomogram_figure(nomogram, names)),),
        "A curve that turns has a scale for each stretch: use the one that holds the patient's "
        "value. A missing finding takes its own mark, or else the value beside it in the equation. "
        "A few extreme values can make a scale long, so length is not importance.",
    )

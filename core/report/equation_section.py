"""A regression's equation: its ratios, and the numbers that give its answers."""

from math import isnan

import numpy as np
import pandas as pd

from wardlight.core.equation.description import Description
from wardlight.core.equation.equation import Effect, Equation
from wardlight.core.equation.terms import Term, as_ratio
from wardlight.core.figures.effects import ratio_dots
from wardlight.core.phrases import listed
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.triage.wording import amount
from wardlight.core.validation.formats import p_value, with_interval
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import Metric

MOST_DRAWN, MOST_LISTED = 15, 200
_ARROW = "\N{NO-BREAK SPACE}→\N{NO-BREAK SPACE}"
_RATIO = Metric("Ratio", "", "z#.3g")
# By link: what a term's size is called, and the answer from the sum S.
_RATIOS = {
    "none": "difference",
    "logistic": "odds ratio",
    "cloglog": "hazard ratio",
    "exponential": "odds ratio",
}
_FORMULAS = {
    "none": "{answer} is S",
    "logistic": "{answer} is 1 / (1 + exp(−S))",
    "cloglog": "{answer} is 1 − exp(−exp(S))",
    "exponential": "A class's chance is exp(S) / (1 + the total of exp(S) over the classes)",
}


def ratio_name(description: Description) -> str:
    equation, horizon = description.equation, description.model.outcome.horizon
    assert equation is not None
    competes = equation.link == "cloglog" and horizon and horizon.competing
    return ("subdistribution " if competes else "") + _RATIOS[equation.link]


def ratios_section(description: Description, equation: Equation) -> ReportSection:
    name, terms = ratio_name(description), _strongest_first(description)[:MOST_LISTED]
    is_refitted = description.has_intervals and not description.is_ordinary
    heading = f"{name.capitalize()} in the model"

    def size(term: Term) -> Estimate:
        """With its interval, where the model is the fit that the interval is of."""
        ends = (np.nan,) * 2 if is_refitted else (term.ordinary.low, term.ordinary.high)
        return Estimate(term.change, *ends).mapped(lambda each: as_ratio(equation, each))

    def unshrunken(term: Term) -> Estimate:
        return term.ordinary.mapped(lambda each: as_ratio(equation, each))

    table = _named(equation, terms) | {"Compared": [each.compared for each in terms]}
    interval = " (95% interval)" * description.has_intervals
    table[heading + interval * (not is_refitted)] = [_text(size(each)) for each in terms]
    if is_refitted:
        table[f"Unshrunken{interval}"] = [_text(unshrunken(each)) for each in terms]
    if drift := description.drift:
        table["Drift with time, p"] = [p_value(drift[each.effect.feature.name]) for each in terms]
    drawn = {
        _in_full(equation, each): (unshrunken if is_refitted else size)(each)
        for each in terms[:MOST_DRAWN]
        if each.name not in description.unbounded or not description.has_intervals
    }
    caption = "The findings that it relies on most" + ": unshrunken," * is_refitted
    caption += " with 95% intervals" * description.has_intervals
    axis = name.capitalize()
    first, named = terms[0], _separation(description) * (description.penalty == 0)
    return ReportSection(
        f"{axis}s",
        f"{named or ''.join(f'{each} ' for each in description.cautions)}"
        f"It relies most on {first.effect.feature.name}. With the other findings held still, the "
        f"{'shrunken ' * bool(description.penalty)}{name} for {_in_full(equation, first)} "
        f"is {_text(size(first))}.",
        (Panel(caption, ratio_dots(drawn, axis, equation.link != "none")),) if drawn else (),
        _ratios_method(description, equation),
        pd.DataFrame(table),
    )


def equation_section(description: Description, equation: Equation) -> ReportSection:
    every = _strongest_first(description)
    terms, is_single = every[:MOST_LISTED], len(equation.answers) == 1
    rows: list[tuple[str, ...]] = [
        ("Intercept", answer, f"{intercept:.6g}", "", "", "")
        for answer, intercept in zip(equation.answers, equation.intercepts, strict=True)
    ]
    for term in terms:
        effect, answer = term.effect, equation.answers[term.which] * (equation.sums > 1)
        coefficient, rest = f"{term.coefficient:.6g}", list[str]()
        if isnan(term.coefficient):
            heights = effect.heights(effect.knots)[:, term.which]
            pairs = zip(effect.knots, heights, strict=True)
            texts = [f"{at:.6g}{_ARROW}{height:z.4f}" for at, height in pairs]
            coefficient, *rest = (";  ".join(texts[at : at + 3]) for at in range(0, len(texts), 3))
        name = effect.feature.label if term.name == effect.feature.name else term.name
        filled = f"{effect.if_missing:.6g}"
        if effect.feature.is_categorical:
            filled = amount(effect.feature, effect.if_missing)
        is_own = not term.name.endswith(" is missing")
        handling = (filled, _limits(effect), effect.feature.measure.range_in_words)
        rows.append((name, answer, coefficient, *(each * is_own for each in handling)))
        rows += [("", "", more, "", "", "") for more in rest]
    columns = ["Term", "For", "Coefficient", "If missing", "Kept within", "Possible"]
    table = pd.DataFrame(rows, columns=columns)
    answer = description.model.outcome.type.answer_title if is_single else "Each risk"
    formula = _FORMULAS[equation.link].format(answer=answer)
    has_curves = any(effect.form == "curve" for effect in equation.effects)
    added = "what each finding adds" if has_curves else "each coefficient times its term"
    sentence = f"{formula}, where S is the intercept plus {added}."
    if equation.reference_class:
        sentence += f" {equation.reference_class} has the chance that is left."
    if last := equation.last_step:
        sentence += (
            f" Then it is recalibrated: its log-odds become {last.intercept:.6g} + "
            f"{last.slope:.6g} × what they were."
        )
    if len(every) > len(terms):
        sentence += f" Only {len(terms)} of its {len(every):,} terms are shown; its file has all."
    method = (
        "This is the model that triage uses, fitted to the whole cohort"
        f"{' and recalibrated' * bool(description.model.recalibration)}. A category's term is 1 "
        "for a patient who has it, and otherwise 0. An impossible value counts as missing, and "
        f"any other beyond its limits counts as the nearer limit.{description.on_new_categories}"
    )
    if has_curves:
        method += (
            " A curve is given as values, each with an arrow to what it adds to S. Between two "
            "of them it runs straight."
        )
    if equation.sums > 1 and not equation.reference_class:
        method += " Where a worse level gets the greater risk, the two risks are averaged."
    used = table.loc[:, (table != "").any()]
    return ReportSection("The equation", sentence, (), method, used)


def _strongest_first(description: Description) -> list[Term]:
    importance = description.summary.importance
    return sorted(description.terms, key=lambda t: (-importance[t.effect.place], -abs(t.change)))


def _named(equation: Equation, terms: list[Term]) -> dict[str, list[str]]:
    names = {"Finding": [each.name for each in terms]}
    is_several = equation.sums > 1 or equation.reference_class
    return names | ({"For": [equation.answers[each.which] for each in terms]} if is_several else {})


def _in_full(equation: Equation, term: Term) -> str:
    whose = f" → {equation.answers[term.which]}" * (equation.sums > 1)
    return f"{term.name} ({term.compared}){whose}"


def _text(estimate: Estimate) -> str:
    if isnan(estimate.value):
        return "cannot be estimated"
    return with_interval(_RATIO, estimate).replace(". ", " ").replace(".)", ")").rstrip(".")


def _limits(effect: Effect) -> str:
    """Those that a possible value can pass."""
    (lowest, highest), measure = effect.limits, effect.feature.measure
    lowest = -np.inf if measure.low is not None and lowest <= measure.low else lowest
    highest = np.inf if measure.high is not None and highest >= measure.high else highest
    if np.isinf(lowest):
        return "" if np.isinf(highest) else f"up to {highest:.6g}"
    return f"{lowest:.6g} or more" if np.isinf(highest) else f"{lowest:.6g} to {highest:.6g}"


def _separation(description: Description) -> str:
    if not description.unbounded:
        return ""
    return (
        f"With no penalty there is no one value for {listed(description.unbounded, 5)}: each "
        "separates the outcomes completely, or repeats other findings. "
    )


def _ratios_method(description: Description, equation: Equation) -> str:
    penalty, ordinary = description.penalty, description.ordinary
    parts = []
    if equation.reference_class:
        parts.append(f"Each ratio is of the odds of that class against {equation.reference_class}.")
    elif len(equation.answers) > equation.sums:
        parts.append("Each ratio is of the odds of a worse level, wherever the line is drawn.")
    if equation.link == "cloglog":
        form = "Fine and Gray's form of " * ratio_name(description).startswith("sub")
        parts.append(f"This is {form}Cox regression on all follow-up, with Efron's rule for ties.")
    if penalty:
        parts.append(
            f"The model's figures are shrunken by a penalty of {penalty:.3g}, which helps it to "
            "predict but understates each finding. Set the penalty to 0 for an ordinary regression."
        )
    elif penalty is None:
        parts.append("The model's figures are shrunken, unless it was fitted with no penalty.")
    elif description.has_intervals and not description.is_ordinary:
        parts.append("The solver stopped short of least squares, so the model's figures differ.")
    else:
        parts.append("There is no penalty.")
    if ordinary and description.has_intervals:
        kind = "robust (sandwich) ones" if ordinary.is_robust else "Wald's"
        parts.append(
            f"The intervals are {kind}, from a fit of the same terms with no penalty. They take "
            "the values that stand in for missing ones as known."
        )
        parts.append(_separation(description).strip() * bool(penalty))
    parts += [description.why_no_intervals, *description.notes, "No cause is implied."]
    return " ".join(filter(None, parts))

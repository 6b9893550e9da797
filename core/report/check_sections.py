"""What each check found."""

import numpy as np

from wardlight.core.figures import checks as figures
from wardlight.core.fitting.training_set import ranked
from wardlight.core.phrases import listed
from wardlight.core.report.group_section import group_section, without_names
from wardlight.core.report.missing_section import missing_section
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.report.views import view_of
from wardlight.core.validation.checks.by_group import ByGroup
from wardlight.core.validation.checks.importance import Importance
from wardlight.core.validation.checks.learning_curve import LearningCurve
from wardlight.core.validation.checks.missing_data import MissingData
from wardlight.core.validation.checks.relief_stability import ReliefStability
from wardlight.core.validation.checks.stability import Stability
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS

Check = LearningCurve | ByGroup | Stability | Importance | MissingData | ReliefStability

MOST_SHOWN = 15


def section_of(check: Check, cut: Cut) -> ReportSection:
    match check:
        case LearningCurve():
            return _of_learning(check)
        case ByGroup():
            return group_section(check, cut)
        case Stability():
            return _of_stability(check, cut)
        case Importance():
            return _of_importance(check)
        case MissingData():
            return missing_section(check)
        case ReliefStability():
            return _of_relief(check)


def nameless_section(check: Check, cut: Cut) -> ReportSection:
    """For what leaves the page, where no group may bear a patient's name."""
    return section_of(without_names(check) if isinstance(check, ByGroup) else check, cut)


def _of_learning(curve: LearningCurve) -> ReportSection:
    metric, first, last = METRICS[curve.metric], curve.points[0], curve.points[-1]
    answer = "Doubling the patients to this number brought no clear gain."
    if curve.last_doubling.high < 0:
        answer = "It is still improving, so more patients would probably help."
    sentence = (
        f"{answer} Held-out {metric.label} goes from {metric.format(first.held_out.value)} with "
        f"{first.patients:,} patients to {metric.format(last.held_out.value)} with "
        f"{last.patients:,}."
    )
    panel = Panel("The gap between the two lines is overfitting", figures.learning_plot(curve))
    return ReportSection("Learning curve", sentence, (panel,), curve.method)


def _of_stability(checked: Stability, cut: Cut) -> ReportSection:
    moved = view_of(checked.outcome).instability(checked, cut)
    sentence = f"Had other patients been recruited, a patient's {moved}"
    panel = Panel("The narrower the band, the steadier the model", figures.stability_plot(checked))
    return ReportSection(
        "Stability of each patient's prediction", sentence, (panel,), checked.method
    )


def _of_importance(checked: Importance) -> ReportSection:
    names = list(checked.rises)[:MOST_SHOWN]
    clear = [name for name, rise in checked.rises.items() if rise.low > 0]
    sentence = "Shuffling any one feature makes no clear difference to the error."
    if clear:
        sentence = (
            f"It leans most on {listed(clear[:3])}. Shuffling the first raises its squared error "
            f"by {checked.rises[clear[0]].value:.0%}."
        )
    rises = [checked.rises[name] for name in names]
    panel = Panel(
        f"The top {len(names)} of {len(checked.rises)}, with 95% intervals",
        figures.interval_plot(names, rises, "Rise in squared error when shuffled", 0, ".0%"),
    )
    return ReportSection("Permutation importance", sentence, (panel,), checked.method)


def _of_relief(checked: ReliefStability) -> ReportSection:
    shown = ranked(checked.weights)[:MOST_SHOWN]
    names = [checked.names[index] for index in shown]
    ranks = [Estimate(middle, low, high) for low, middle, high in checked.rank_range().T[shown]]
    beating, leads = int(np.sum(checked.beats_luck)), (checked.ranks[:, shown[0]] == 1).mean()
    sentence = (
        f"{beating or 'None'} of the {len(checked.names):,} weights "
        f"{'is' if beating < 2 else 'are'} higher than luck would give. {names[0]} comes first "
        f"in {leads:.0%} of random halves of the patients."
    )
    panels = (
        Panel("Weights against a shuffled outcome", figures.weights_against_luck(checked, shown)),
        Panel(
            "Median rank, and its range in nine halves of ten",
            figures.interval_plot(names, ranks, "Rank", 1),
        ),
    )
    return ReportSection("Stability of Relief's ranking", sentence, panels, checked.method)

"""The models that were compared, for the report."""

import pandas as pd

from wardlight.core.figures.comparison import forest_plot
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.report.views import view_of
from wardlight.core.validation.comparison import Comparison
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.leaderboard import leaderboard


def comparison_sections(
    comparison: Comparison, threshold: Threshold, confirmed: bool
) -> tuple[ReportSection, ...]:
    outcome = comparison.best.evaluation.held_out.outcome
    sentences = (comparison.headline(), comparison.caution())
    method = (
        *comparison.findings(confirmed),
        "Every model was tested on the same folds. Intervals are 95%, and each gap from the best "
        "is on the same patients: one that reaches 0 is no proven loss. Models are ranked by "
        f"squared error{view_of(outcome).ranking_caveat}.",
    )
    # Times differ from run to run, and a report should not.
    table = pd.DataFrame(leaderboard(comparison, threshold)).drop(columns="Time").fillna("")
    panel = Panel("The models, best first", forest_plot(comparison))
    sentence = " ".join(filter(None, sentences))
    return (ReportSection("The models compared", sentence, (panel,), " ".join(method), table),)

"""A comparison as a table of text, the same on the page and on the command line."""

from collections.abc import Iterable

from wardlight.core.validation.comparison import Comparison
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import cells, with_interval
from wardlight.core.validation.lineup import Result
from wardlight.core.validation.metrics import METRICS

Row = dict[str, str]


def leaderboard(comparison: Comparison, threshold: Threshold) -> list[Row]:
    rows = []
    for ranked_result in comparison.ranking:
        evaluation = ranked_result.evaluation
        row = {"Model": ranked_result.label} | _headline_metrics(evaluation)
        for name, gap in ranked_result.behind.items():
            cell = "best" if ranked_result is comparison.best else with_interval(METRICS[name], gap)
            row[f"{METRICS[name].label} − best's"] = cell
        row |= evaluation.held_out.outcome.type.leaderboard_cells(evaluation, threshold)
        rows.append(row | {"Time": _duration(evaluation)})
    return rows


def finished_rows(results: Iterable[Result]) -> list[Row]:
    """The results so far, in the order given, before there is a best to compare with."""
    return [
        {"Model": each.candidate.label} | _headline_metrics(done) | {"Time": _duration(done)}
        for each in results
        if (done := each.evaluation)
    ]


def failure_notes(results: Iterable[Result]) -> list[str]:
    return [f"{each.candidate.label} failed. {each.failure}" for each in results if each.failure]


def _headline_metrics(evaluation: Evaluation) -> Row:
    kind = evaluation.held_out.outcome.type
    shown = (name for name in evaluation.overall if name in (kind.loss_metric, kind.skill_metric))
    return cells(evaluation.overall, *shown)


def _duration(evaluation: Evaluation) -> str:
    return f"{evaluation.seconds:,.2f} s"

"""Models side by side: who leads, by how much, and whether the lead is real."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.models.catalogue import BASELINE
from core.validation.evaluation import Evaluation
from core.validation.intervals import Estimate
from core.validation.lineup import Result
from core.validation.metrics import METRICS
from core.validation.optimism import correct_for_picking
from core.validation.paired import error_metric, paired_difference, squared_errors
from core.validation.rival import Rival
from core.work import checkpoint

# Two solvers of one problem differ by rounding, steadily enough to pass a test.
NEGLIGIBLE_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Standing:
    label: str
    evaluation: Evaluation
    behind: dict[str, Estimate]  # its metrics minus the best model's
    is_clearly_behind: bool

    @property
    def is_rival(self) -> bool:
        return isinstance(self.evaluation, Rival)


@dataclass(frozen=True, eq=False)
class Comparison:
    standings: list[Standing]  # by Brier score or MSE, least first
    best: Standing  # among the models
    among: int  # the settings that it was picked from, those tried by hand included
    corrected: dict[str, Estimate]  # for that picking
    is_best_of_all: bool  # False if settings tried elsewhere did better

    @property
    def metric(self) -> str:
        return error_metric(self.best.evaluation.held_out.outcome)

    @property
    def models(self) -> list[Standing]:
        return [standing for standing in self.standings if not standing.is_rival]

    @property
    def tied(self) -> list[Standing]:
        """The other models that the data cannot tell from the best."""
        return [s for s in self.models if s is not self.best and not s.is_clearly_behind]

    @property
    def rival(self) -> Rival | None:
        found = (standing.evaluation for standing in self.standings)
        return next((each for each in found if isinstance(each, Rival)), None)

    def headline(self) -> str:
        best, tied = self.best.label, self.tied
        if len(self.models) == 1:
            return f"Only one model has a result: {best}."
        if not tied:
            return f"{best} is the clear winner among the models: its lead is more than chance."
        others = tied[0].label if len(tied) == 1 else f"{len(tied)} others"
        return f"No clear winner: {best} leads, but {others} may be just as good."

    def findings(self) -> list[str]:
        """What else a reader should know, a sentence each."""
        sentences = [self._against_rival(), self._against_guessing(), self._simplest()]
        return [sentence for sentence in (*sentences, self._correction()) if sentence]

    def _correction(self) -> str:
        if self.among < 2:
            return ""
        expected = " and ".join(
            f"{METRICS[name].label} {METRICS[name].format(estimate.value)} "
            f"({METRICS[name].interval(estimate)})"
            for name, estimate in self.corrected.items()
        )
        sentence = (
            f"The best of {self.among} tries is partly lucky. Corrected for that, expect "
            f"{expected} in new patients."
        )
        elsewhere = " That best is not in this list: it was tried by hand or in a sweep."
        return sentence if self.is_best_of_all else sentence + elsewhere

    def _against_guessing(self) -> str:
        held_out = self.best.evaluation.held_out
        if self.corrected[self.metric].value < held_out.y.var():
            return ""
        guess = "event rate" if held_out.outcome.is_binary else "mean"
        return f"None can be expected to beat giving every patient the cohort's {guess}."

    def _simplest(self) -> str:
        plain = BASELINE[self.best.evaluation.held_out.outcome.kind]
        simple = [each for each in self.tied if each.evaluation.recipe.model == plain]
        if not simple or self.best.evaluation.recipe.model == plain:
            return ""
        return f"{simple[0].label} is not clearly behind, and it is the easiest to explain."

    def _against_rival(self) -> str:
        rival, best = self.rival, self.best.evaluation
        if rival is None or not rival.known.any():
            return ""
        recorded = (each.held_out.take(rival.known) for each in (best, rival))
        gap = paired_difference(*recorded)[self.metric]
        # The model was picked from many and the rival was not, so the model gives up its luck.
        luck = self.corrected[self.metric].value - best.overall[self.metric].value
        gap = gap.mapped(lambda value: value + max(luck, 0.0))
        verdict = "cannot be told apart from"
        if gap.high < 0 or gap.low > 0:
            verdict = "does better than" if gap.high < 0 else "does worse than"
        metric, where = METRICS[self.metric], "" if rival.known.all() else ", where it is recorded"
        allowing = "Allowing for luck in picking it, its" if self.among > 1 else "Its"
        return (
            f"The best model {verdict} current practice ({rival.column}){where}. {allowing} "
            f"{metric.label} differs by {metric.format(gap.value)} ({metric.interval(gap)}), "
            "and lower is better."
        )


def compare(
    results: Iterable[Result], also_tried: Iterable[Evaluation] = (), rival: Rival | None = None
) -> Comparison | None:
    """Rank the results that succeeded, if any. `also_tried` counts towards the winner's luck."""
    models = {each.entrant.label: each.evaluation for each in results if each.evaluation}
    if not models:
        return None
    best = min(models.values(), key=_error)
    tried = list({each.recipe: each for each in (*also_tried, *models.values())}.values())
    winner, corrected = correct_for_picking([each.held_out for each in tried])
    everyone = models | ({f"Current practice ({rival.column})": rival} if rival else {})
    standings = [
        _standing(label, evaluation, best)
        for label, evaluation in sorted(everyone.items(), key=lambda item: _error(item[1]))
    ]
    leader = next(standing for standing in standings if standing.evaluation is best)
    is_best_of_all = _error(tried[winner]) >= (1 - 1e-9) * _error(best)
    return Comparison(standings, leader, len(tried), corrected, is_best_of_all)


def _error(evaluation: Evaluation) -> float:
    return float(squared_errors(evaluation.held_out).mean())


def _standing(label: str, evaluation: Evaluation, best: Evaluation) -> Standing:
    checkpoint()
    behind = paired_difference(evaluation.held_out, best.held_out)
    if "auroc" in behind and isinstance(evaluation, Rival):
        behind["auroc"] = paired_difference(evaluation.ranking, best.held_out)["auroc"]
    name = error_metric(best.held_out.outcome)
    is_material = behind[name].value > NEGLIGIBLE_SHARE * evaluation.overall[name].value
    return Standing(label, evaluation, behind, is_material and behind[name].low > 0)

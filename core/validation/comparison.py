"""Models side by side: who leads, by how much, and whether the lead is real."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from wardlight.core.models.catalogue import BASELINE
from wardlight.core.phrases import listed
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.lineup import Result, Turnout
from wardlight.core.validation.metrics import METRICS
from wardlight.core.validation.optimism import correct_for_picking, luck_sentence
from wardlight.core.validation.paired import (
    clear_sign,
    paired_difference,
)
from wardlight.core.validation.rival import Rival, recorded, shared_rows
from wardlight.core.work import checkpoint

# A rival is out of reach when its loss is surely less than the best model's by this share.
FAR_BEHIND = 0.25


@dataclass(frozen=True, eq=False)
class RankedResult:
    label: str
    evaluation: Evaluation
    behind: dict[str, Estimate]  # its metrics minus the best model's
    is_clearly_behind: bool

    @property
    def is_rival(self) -> bool:
        return isinstance(self.evaluation, Rival)


@dataclass(frozen=True, eq=False)
class Comparison:
    ranking: list[RankedResult]  # by loss, least first
    best: RankedResult  # among the models
    among: int  # the settings that it was picked from, those tried by hand included
    corrected: dict[str, Estimate]  # for that picking
    is_best_of_all: bool  # False if settings tried elsewhere did better
    turnout: Turnout
    tested_rows: int  # before any were left out for lack of a rival's value

    @property
    def metric(self) -> str:
        return self.best.evaluation.held_out.outcome.type.loss_metric

    @property
    def models(self) -> list[RankedResult]:
        return [ranked_result for ranked_result in self.ranking if not ranked_result.is_rival]

    @property
    def tied(self) -> list[RankedResult]:
        """The other models that the data cannot tell from the best."""
        return [s for s in self.models if s is not self.best and not s.is_clearly_behind]

    @property
    def rivals(self) -> list[Rival]:
        found = (ranked_result.evaluation for ranked_result in self.ranking)
        return [each for each in found if isinstance(each, Rival)]

    @property
    def has_clear_winner(self) -> bool:
        """Among the models that ran. To be the least bad of useless models is not to win."""
        best = self.best.evaluation
        is_alone = len(self.models) > 1 and not self.tied
        return is_alone and best.held_out.outcome.type.beats_chance(best.overall)

    def headline(self) -> str:
        best, tied, shortfall = self.best.label, self.tied, self.turnout.shortfall("model")
        if len(self.models) == 1:
            if shortfall:
                return f"{shortfall} {best} has no other model to be compared with."
            return f"Only one model has a result: {best}."
        others = tied[0].label if len(tied) == 1 else f"{len(tied)} others"
        close = f"{best} leads, but {others} may be just as good."
        if not tied:
            close = f"{best} leads, but it is not clearly better than guessing."
        if shortfall:
            clear = f"{best} leads by more than chance."
            return f"{shortfall} Among those, {clear if self.has_clear_winner else close}"
        if self.has_clear_winner:
            return f"{best} is the clear winner among the models: its lead is more than chance."
        return f"No clear winner: {close}"

    def caution(self) -> str:
        """Which patients the comparison is on, if a rival's blanks leave some out."""
        best = self.best.evaluation
        kept, unit = _row_count(best), best.held_out.unit
        if kept == self.tested_rows:
            return ""
        return (
            f"Every figure here is on the {kept:,} of {self.tested_rows:,} tested {unit} who have "
            f"{recorded([rival.column for rival in self.rivals])}. The models learnt from the "
            "others too, and their figures on everyone will differ."
        )

    def findings(self, confirmed: bool = True) -> list[str]:
        """What else a reader should know, a sentence each."""
        against = (self._against(rival, confirmed) for rival in self.rivals)
        sentences = [*against, self._against_guessing(), self._simplest()]
        return [sentence for sentence in (*sentences, self._correction(), self._kept()) if sentence]

    def _kept(self) -> str:
        """The rows' labels leave the feature selection out."""
        kept = sorted({each.evaluation.recipe.describe_selection() for each in self.models})
        if kept == ["all"]:
            return ""
        return f"Features kept{', depending on the model' * (len(kept) > 1)}: {listed(kept)}."

    def _correction(self) -> str:
        if self.among < 2:
            return ""
        sentence = luck_sentence(self.among, self.corrected)
        elsewhere = " That best is not in this list: it was tried by hand or in another run."
        return sentence if self.is_best_of_all else sentence + elsewhere

    def _against_guessing(self) -> str:
        held_out = self.best.evaluation.held_out
        kind = held_out.outcome.type
        of_guess = held_out.mean(kind.losses(held_out.y, held_out.guess))
        if self.corrected[self.metric].value < of_guess:
            return ""
        return f"None can be expected to beat giving every patient the cohort's {kind.guess_name}."

    def _simplest(self) -> str:
        plain = BASELINE[self.best.evaluation.held_out.outcome.kind]
        simple = [each for each in self.tied if each.evaluation.recipe.model == plain]
        if not simple or self.best.evaluation.recipe.model == plain:
            return ""
        return f"{simple[0].label} is not clearly behind, and it is the easiest to explain."

    def _against(self, rival: Rival, confirmed: bool) -> str:
        best = self.best.evaluation
        gap = paired_difference(best.held_out, rival.held_out)[self.metric]
        # The model was picked from many and the rival was not, so the model gives up its luck.
        luck = self.corrected[self.metric].value - best.overall[self.metric].value
        gap = gap.mapped(lambda value: value + max(luck, 0.0))
        record_of = best.held_out.outcome.type.rival_record
        opening, record = "", record_of(rival.held_out)
        if gap.low > FAR_BEHIND * best.overall[self.metric].value:
            opening = "No model comes near current practice. "
        if rival.has_own_levels and record:
            opening += f"{rival.column} {record}; the best model {record_of(best.held_out)}. "
        if rival.has_own_levels and gap.value < 0:
            # Chances score better than bare levels for hedging alone, which is no true lead.
            gap = paired_difference(best.held_out, rival.as_chances)[self.metric]
            gap = gap.mapped(lambda value: value + max(luck, 0.0))
            opening += "Its levels are turned into chances here, as fairness needs. "
        verdict = "cannot be told apart from"
        if gap.high < 0 or gap.low > 0:
            verdict = "does better than" if gap.high < 0 else "does worse than"
        if gap.high < 0 and not confirmed:
            verdict = "is not judged, until its predictors are confirmed, against"
        metric, model = METRICS[self.metric], "The best model"
        if rival.is_predictor:
            model += f", which has {rival.column} as a predictor,"
        allowing = "Allowing for luck in picking it, its" if self.among > 1 else "Its"
        return (
            f"{opening}{model} {verdict} current practice ({rival.column}). {allowing} "
            f"{metric.label} differs by {metric.format(gap.value)} ({metric.interval(gap)}), "
            "and lower is better."
        )


def compare(
    results: Iterable[Result],
    also_tried: Iterable[Evaluation] = (),
    rivals: Sequence[Rival] = (),
    planned: int | None = None,
) -> Comparison | None:
    """Rank the results that succeeded, if any, on the rows that every rival has a value for.

    `also_tried` counts towards the winner's luck. `planned` is the size of a line-up that has not
    all been run.
    """
    results = list(results)
    whole = {each.candidate.label: each.evaluation for each in results if each.evaluation}
    if not whole:
        return None
    first = next(iter(whole.values()))
    rows = shared_rows(rivals) if rivals else first.row
    models = {label: each.on_rows(rows) for label, each in whole.items()}
    best = min(models.values(), key=_error)
    tried = list({e.recipe: e.on_rows(rows) for e in (*also_tried, *whole.values())}.values())
    winner, corrected = correct_for_picking([each.held_out for each in tried])
    everyone = models | {f"Current practice ({r.column})": r.on_rows(rows) for r in rivals}
    ranking = [
        _ranked_result(label, evaluation, best)
        for label, evaluation in sorted(everyone.items(), key=lambda item: _error(item[1]))
    ]
    leader = next(ranked_result for ranked_result in ranking if ranked_result.evaluation is best)
    is_best_of_all = _error(tried[winner]) >= (1 - 1e-9) * _error(best)
    turnout = Turnout.of(results, planned)
    return Comparison(
        ranking, leader, len(tried), corrected, is_best_of_all, turnout, _row_count(first)
    )


def _row_count(evaluation: Evaluation) -> int:
    return len(np.unique(evaluation.row))


def _error(evaluation: Evaluation) -> float:
    return evaluation.held_out.mean(evaluation.held_out.losses)


def _ranked_result(label: str, evaluation: Evaluation, best: Evaluation) -> RankedResult:
    checkpoint()
    behind = paired_difference(evaluation.held_out, best.held_out)
    name = best.held_out.outcome.type.loss_metric
    is_behind = clear_sign(behind[name], evaluation.held_out) > 0
    return RankedResult(label, evaluation, behind, is_behind)

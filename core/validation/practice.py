"""A fair test against current practice: the rival, the model and both, on the same patients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.dataset import Dataset, Feature
from wardlight.core.discreet import Discreet
from wardlight.core.fitting.calibrator import log_odds
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.values import is_number
from wardlight.core.recipe import Recipe
from wardlight.core.validation.alarms import events_among, luck_in_picking, more_found
from wardlight.core.validation.evaluation import Evaluation
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.optimism import Draws, Tries
from wardlight.core.validation.paired import paired_difference
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.rival import Rival, predictors_from, shared_rows
from wardlight.core.validation.rival_use import CERTAINTY, RivalUse, alarms_at_blanks
from wardlight.core.validation.study import Study
from wardlight.core.work import checkpoint

Metrics = dict[str, Estimate]
# A stated 0 or 100% has no log-odds, and is taken as rounded from this far inside.
ROUNDED_RISK = 0.005


@dataclass(frozen=True)
class AtEqualAlarms:
    event: str
    events: float
    alarms: float
    found: float  # by practice
    model: Estimate  # how many more it finds
    both: Estimate


@dataclass(frozen=True, eq=False)
class PracticeTest(Discreet):
    rival: Rival  # on the patients who have every rival
    use: RivalUse
    model: Evaluation  # it does not see the rival, unless that is its only predictor
    is_refitted_without: bool
    among: int  # the settings that were tried
    metrics: dict[str, Metrics]  # of "practice", the "model" and "both"
    minus_practice: dict[str, Metrics]  # of the last two
    counts: list[AtEqualAlarms]  # for each event that the outcome has, the chief one first
    kept: Dataset
    left_out: Dataset
    lacking: list[str]  # the rivals whose blanks leave them out
    on_everyone: dict[str, AtEqualAlarms]  # where a blank raises "no alarm", or "an alarm"
    as_it_stands: Predictions | None  # of a rival that is a probability
    confirmed: bool

    @property
    def stated_metrics(self) -> Metrics | None:
        risks = self.as_it_stands
        if risks is None:
            return None
        return overall_metrics(risks) | risks.outcome.type.calibration(risks)

    @property
    def has_events(self) -> bool:
        return bool(self.kept.outcome.type.as_events(self.model.held_out))


def refit(
    study: Study, cohort: Cohort, column: str, probability: str, recipe: Recipe
) -> Evaluation | None:
    """The recipe on the same folds with the rival as a predictor, or without it if it is one."""
    sample, seen = study.sample, predictors_from(cohort, column)
    if seen.all():
        return None
    X = sample.X[:, ~seen]
    features = tuple(each for each, gone in zip(sample.features, seen, strict=True) if not gone)
    if not seen.any():
        values = cohort.values[column]
        if is_number(values):
            feature, x = Feature(column), values.to_numpy(np.float64)
            x = log_odds(_risks(x, probability)) if probability in CERTAINTY else x
        else:
            codes, levels = values.factorize(sort=True)
            feature, x = (
                Feature(column, tuple(map(str, levels))),
                np.where(codes < 0, np.nan, codes),
            )
        X, features = np.column_stack([X, x]), (*features, feature)
    return study.of(replace(sample, X=X, features=features)).evaluate(recipe)


def against_practice(
    cohort: Cohort,
    evaluation: Evaluation,
    tries: Tries,
    rivals: Sequence[Rival],
    uses: Sequence[RivalUse],
    refits: Sequence[Evaluation | None],
) -> list[PracticeTest]:
    if not rivals:
        return []
    rows = shared_rows(rivals)
    tried = {each.recipe: each for each in (*tries.evaluations, evaluation)}
    held = [each.on_rows(rows).held_out for each in tried.values()]
    lacking = [each.column for each in rivals if len(each.row) < len(evaluation.row)]
    return [
        _test(cohort, evaluation, held, rows, lacking, *each)
        for each in zip(rivals, uses, refits, strict=True)
    ]


def _test(
    cohort: Cohort,
    evaluation: Evaluation,
    tried: list[Predictions],
    rows: Ints,
    lacking: list[str],
    rival: Rival,
    use: RivalUse,
    refitted: Evaluation | None,
) -> PracticeTest:
    sample, values = cohort.sample, cohort.values[rival.column]
    kind, other = sample.outcome.type, refitted or evaluation
    model, both = (other, evaluation) if rival.is_predictor else (evaluation, other)

    def alarms_of(rival: Rival) -> dict[str, Bools]:
        """For each event, one for every row of the sample."""
        events = kind.as_events(rival.held_out)
        if use.cut_off:
            return dict.fromkeys(events, use.alarms(values))
        stated = events.items() if rival.has_own_levels else ()
        everyone = np.arange(len(sample))
        return {name: np.isin(everyone, rival.row[each.predicted > 0.5]) for name, each in stated}

    alarms, part = alarms_of(rival), rival.on_rows(rows)
    on_everyone = {}
    if len(part.row) < len(evaluation.row) and alarms:
        event, blank = next(iter(alarms)), ~np.isin(evaluation.row, rival.row)
        raised = alarms[event][evaluation.row] & ~blank
        surely, perhaps = (e[evaluation.row] for e in alarms_at_blanks(cohort, rival.column, use))
        ways = {"no alarm": raised | blank & surely, "an alarm": raised | blank & perhaps}
        ways = ways if blank.any() else {"": raised}
        pair = [model.held_out, both.held_out]
        on_everyone = {way: _count(event, each, pair, pair[:1]) for way, each in ways.items()}
    model, both = model.on_rows(rows), both.on_rows(rows)
    pair = [model.held_out, both.held_out]
    # Chances score better than bare levels for hedging alone, which is no true lead.
    practice = part.as_chances if rival.has_own_levels else part.held_out
    events, stands = list(kind.as_events(part.held_out).values()), None
    if use.probability in CERTAINTY and len(events) == 1:
        risks = _risks(values.to_numpy(np.float64), use.probability)[part.row]
        stands = replace(events[0], predicted=risks, standardised=None, fold=None)
    return PracticeTest(
        part,
        use,
        model,
        rival.is_predictor and refitted is not None,
        len(tried),
        {"practice": overall_metrics(practice), "model": model.overall, "both": both.overall},
        {
            "model": paired_difference(model.held_out, practice),
            "both": paired_difference(both.held_out, practice),
        },
        [_count(event, each[part.row], pair, tried) for event, each in alarms.items()],
        sample.take(rows),
        sample.take(np.setdiff1d(evaluation.row, rows)),
        lacking,
        on_everyone,
        stands,
        cohort.confirmed,
    )


def _count(
    event: str, alarms: Bools, pair: list[Predictions], tried: list[Predictions]
) -> AtEqualAlarms:
    checkpoint()
    kind, draws = pair[0].outcome.type, Draws.among(tried)
    model, both, *others = (kind.as_events(each)[event] for each in (*pair, *tried))
    luck = luck_in_picking(others, alarms, draws)
    return AtEqualAlarms(
        event,
        events_among(model),
        float(alarms.sum()) / model.repeat_count,
        events_among(model, alarms),
        more_found(model, alarms, draws, luck),
        more_found(both, alarms, draws, luck),
    )


def _risks(values: Floats, probability: str) -> Floats:
    risks = values / CERTAINTY[probability]
    inside = np.minimum(risks, 1 - risks)
    edge = min(ROUNDED_RISK, inside[inside > 0].min(initial=1))
    return np.asarray(risks.clip(edge, 1 - edge))

"""Why one patient has their answer, and what would go with other values."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.discreet import Discreet
from wardlight.core.triage import wording
from wardlight.core.triage.explaining.shapley import shapley_values
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.core.triage.saved.summary import SHARES
from wardlight.core.triage.typed_in import with_inputs
from wardlight.core.work import Progress, checkpoint, no_progress, on_all_cores

REASONS = 3
MOST_PLAYERS = 120
_MOST_TESTS_TRIED = 60
_PATIENTS_AT_ONCE = 5
_CURVE_POINTS = 61
_MIDDLE_90 = (SHARES >= 0.05) & (SHARES <= 0.95)


@dataclass(frozen=True, eq=False)
class Explanation(Discreet):
    """`typical` + the `contributions` + `rest` = `predicted`."""

    typical: float
    predicted: float
    features: Ints  # weightiest first
    contributions: Floats
    rest: float  # of the findings that a very wide model weighs together


@dataclass(frozen=True)
class MissingTest:
    feature: int
    # The answers that go with its usual results: the middle 90%, or every category.
    lowest: float
    highest: float


def explain(saved: SavedModel, values: Floats, start_from: Floats | None = None) -> Explanation:
    """Measured from the typical patient, unless other values are given to `start_from`."""
    typical = saved.summary.typical if start_from is None else start_from
    used = np.array(saved.by_importance)
    players = used[((values != typical) & ~(np.isnan(values) & np.isnan(typical)))[used]]
    player_of = np.zeros(len(values), dtype=np.int64)
    player_of[players] = np.minimum(np.arange(len(players)), MOST_PLAYERS)
    game = partial(_coalition_answers, saved, values, typical, player_of)
    count = min(len(players), MOST_PLAYERS + 1)
    shares = shapley_values(game, count, saved.outcome.type.scale.is_risk) if count else np.empty(0)
    start, end = saved.model.triage_scores(np.array([typical, values])).tolist()
    order = np.argsort(-np.abs(shares[:MOST_PLAYERS]), kind="stable")
    order = order[np.abs(shares[order]) > 1e-12 * max(abs(start), abs(end))]
    rest = float(shares[MOST_PLAYERS:].sum())
    return Explanation(start, end, players[order], shares[order], rest)


def _coalition_answers(
    saved: SavedModel, values: Floats, start: Floats, player_of: Ints, coalitions: Bools
) -> Floats:
    """The answers for rows that mix this patient's findings with the typical patient's."""
    model, scores = saved.model, []
    for member in model.members:
        # Preparation works input by input, so the two rows are prepared first and mixed after.
        own, typical = member.preparation.apply(np.array([values, start]))
        joined = coalitions.take(player_of[member.preparation.source], axis=1)
        scores.append(member.predictor.decision_function(np.where(joined, own, typical)))
    return model.outcome.type.triage_score(model.predict_from(np.array(scores)))


def reasons(saved: SavedModel, X: Floats, progress: Progress = no_progress) -> list[list[str]]:
    """For each row, the findings that weigh most, each with its value and its contribution."""
    features = saved.model.features

    def of_one(values: Floats) -> list[str]:
        checkpoint()
        why = explain(saved, values)
        return [
            f"{wording.finding(features[place], values[place])} "
            f"({saved.outcome.type.scale.change(share)})"
            for place, share in zip(why.features[:REASONS], why.contributions, strict=False)
        ]

    found: list[list[str]] = []
    groups = (X[at : at + _PATIENTS_AT_ONCE] for at in range(0, len(X), _PATIENTS_AT_ONCE))
    for group in on_all_cores(lambda rows: [of_one(values) for values in rows], groups):
        found += group
        progress(len(found), len(X))
    return found


def what_moved(saved: SavedModel, before: Floats, now: Floats, said: float) -> list[str]:
    """The findings whose change weighs most. None unless `before` gives what was `said`."""
    why, scale = explain(saved, now, before), saved.outcome.type.scale
    if not np.isclose(why.typical, said, rtol=1e-4, atol=0):
        return []
    return [
        f"{wording.finding(saved.model.features[place], before[place], now[place])} "
        f"({scale.change(share)})"
        for place, share in zip(why.features[:REASONS], why.contributions, strict=False)
    ]


def what_if(
    saved: SavedModel, values: Floats, feature: int, inputs: Floats | None = None
) -> tuple[Floats, Floats]:
    """One finding's usual values, and the answer at each with all the others as they are.

    Given the patient's `inputs`, what is derived from the finding moves with it.
    """
    if levels := saved.model.features[feature].levels:
        tried = np.arange(len(levels), dtype=np.float64)
    else:
        known = np.append(saved.summary.quantiles[feature, 1:-1], values[feature])
        known = known[~np.isnan(known)]
        tried = np.union1d(np.linspace(known.min(), known.max(), _CURVE_POINTS), known)
    return tried, _answers(saved, values, feature, tried, inputs)


def most_telling_test(
    saved: SavedModel, values: Floats, inputs: Floats | None = None
) -> MissingTest | None:
    """The missing finding whose likely results would move the answer most, on average."""
    summary, used = saved.summary, np.array(saved.by_importance)
    missing = used[np.isnan(values[used])][:_MOST_TESTS_TRIED]
    now = saved.model.triage_scores(values[None])[0]
    best, furthest = None, 0.0
    for feature in missing.tolist():
        if shares := summary.level_shares[feature]:
            results, chances = np.arange(len(shares), dtype=np.float64), np.array(shares)
        else:
            results, chances = (
                summary.quantiles[feature, _MIDDLE_90],
                np.gradient(SHARES)[_MIDDLE_90],
            )
            chances = chances / chances.sum()
        answers = _answers(saved, values, feature, results, inputs)
        if (moved := float(np.abs(answers - now) @ chances)) > furthest:
            best = MissingTest(feature, float(answers.min()), float(answers.max()))
            furthest = moved
    return best


def _answers(
    saved: SavedModel, values: Floats, feature: int, tried: Floats, inputs: Floats | None
) -> Floats:
    rows = np.tile(values, (len(tried), 1))
    rows[:, feature] = tried
    schema = saved.schema
    if inputs is not None and schema.features[feature] in schema.sources:
        changed, place = np.tile(inputs, (len(tried), 1)), schema.made_of[feature]
        changed[:, place] = tried[:, None]
        rows = with_inputs(schema, rows, changed, place)
    return saved.model.triage_scores(rows)

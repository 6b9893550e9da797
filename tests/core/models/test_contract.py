"""What every model in the catalogue promises, under every choice and kind of outcome."""

from dataclasses import dataclass, fields, replace
from functools import cache
from threading import Event

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from tests.samples import sample_of
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.follow_up import CENSORED, EVENT, FollowUp
from wardlight.core.models.base import TrainingData
from wardlight.core.models.catalogue import CATALOGUE, choices_for, controls, resolve
from wardlight.core.recipe import Recipe
from wardlight.core.work import Cancelled, cancellable

COLUMNS = 5
PLAIN_KINDS = ("binary", "continuous")


@dataclass(frozen=True)
class Case:
    model: str
    kind: str
    choices: tuple[tuple[str, str], ...] = ()

    def __str__(self):
        return "-".join([self.model, self.kind, *(value for _, value in self.choices)])

    def estimators(self, seed=0, **settings):
        resolved = resolve(self.model, dict(self.choices) | settings, self.kind)
        members = CATALOGUE[self.model].build(resolved, self.kind, seed)
        return [member.estimator for member in members]

    def fit(self, X, y, seed=0, **settings):
        return [self.train(estimator, X, y) for estimator in self.estimators(seed, **settings)]

    def train(self, estimator, X, y):
        """As `core.fitting` does it, for a blend's parts and for kinds new to scikit-learn."""
        if self.kind in PLAIN_KINDS and hasattr(estimator, "fit"):
            return estimator.fit(X, y)
        data = training_data(self.kind, X, y)
        data = data if estimator.takes_follow_up else data.at_horizon()
        estimator.predictor_, estimator.diagnostics_ = estimator.train(data)
        return estimator


def training_data(kind, X, y):
    if kind in PLAIN_KINDS:
        return TrainingData(X, 2 * y - 1 if kind == "binary" else y)
    levels = np.unique(y, return_inverse=True)[1]
    if kind == "time-to-event":
        # Events fall on days 1 to 7, and some of the others are lost before the horizon.
        place = np.arange(len(y))
        time = np.where(y == 1, 1.0 + place % 7, np.where(place % 9 == 8, 4.0, 12.0))
        return TrainingData(X, 2 * y - 1, None, FollowUp(time, np.where(y, EVENT, CENSORED), 10))
    return TrainingData(X, np.eye(levels.max() + 1)[levels] if kind == "classes" else 1.0 * levels)


def expand(case):
    """Every combination of the choices that `case` leaves open."""
    chosen = dict(case.choices)
    for parameter, _ in controls(case.model, chosen, case.kind):
        if parameter.choices and parameter.key not in chosen:
            for value in choices_for(parameter, case.kind):
                yield from expand(replace(case, choices=(*case.choices, (parameter.key, value))))
            return
    yield case


CASES = [
    case
    for name, entry in CATALOGUE.items()
    for kind in entry.outcomes
    for case in expand(Case(name, kind))
]
every_case = pytest.mark.parametrize("case", CASES, ids=str)
plain_cases = pytest.mark.parametrize("case", [c for c in CASES if c.kind in PLAIN_KINDS], ids=str)


def cohort(kind, rows=150, columns=COLUMNS, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    X[:, 1] += 0.5 * X[:, 0]
    y = 1.5 * X[:, 0] - X[:, 1] + 0.8 * random.normal(size=rows)
    return X, outcome(kind, y)


def outcome(kind, values):
    if kind == "continuous":
        return 50 + 10 * values
    shares = [0.3, 0.65] if kind in ("ordered", "classes") else [0.65]
    return 1.0 * np.searchsorted(np.quantile(values, shares), values)


def scores(estimators, X):
    """Of an estimator with a score for each cut or class, that of the last."""
    each = [estimator.predictor_.decision_function(X) for estimator in estimators]
    return np.array([score.reshape(len(X), -1)[:, -1] for score in each])


@cache
def fitted(case):
    return case.fit(*cohort(case.kind))


# The recommended model's members are parts of a blend, and not estimators for users.
@pytest.mark.parametrize(
    "case", [c for c in CASES if c.kind in PLAIN_KINDS and c.model != "recommended"], ids=str
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.slow
def test_passes_scikit_learns_checks(case):
    for estimator in case.estimators():
        check_estimator(estimator)


@every_case
def test_defaults_learn_a_plain_signal(case):
    X, y = cohort(case.kind, rows=400, seed=1)
    for score in scores(fitted(case), X):
        if case.kind != "continuous":
            assert roc_auc_score(y == y.max(), score) > 0.75
        else:
            assert np.mean((score - y) ** 2) < 0.7 * y.var()


@every_case
def test_the_same_seed_gives_the_same_model_and_leaves_the_rows_alone(case):
    X, y = cohort(case.kind)
    np.testing.assert_array_equal(scores(case.fit(X, y), X), scores(fitted(case), X))
    np.testing.assert_array_equal(X, cohort(case.kind)[0])
    np.testing.assert_array_equal(y, cohort(case.kind)[1])


@plain_cases
@pytest.mark.slow
def test_a_recipe_trains_the_model_that_the_estimator_does(case):
    X, y = cohort(case.kind)
    recipe = Recipe.of(case.model, case.kind, dict(case.choices))
    model = fit(recipe, TrainingSet(sample_of(X, y))).model
    new, _ = cohort(case.kind, rows=20, seed=2)
    for estimator, member, expected in zip(
        case.estimators(), model.members, model.member_scores(new), strict=True
    ):
        prepare = np.asarray if estimator.picks_inputs else member.preparation.apply
        own = scores([case.train(estimator, prepare(X), y)], prepare(new))[0]
        np.testing.assert_allclose(own, expected, rtol=1e-12)


@every_case
def test_a_rows_score_does_not_depend_on_the_other_rows(case):
    X, _ = cohort(case.kind, rows=23, seed=2)
    alone = np.hstack([scores(fitted(case), X[row : row + 1]) for row in range(len(X))])
    among_outliers = scores(fitted(case), np.vstack([1e3 * X[:3], X]))
    assert np.isfinite(among_outliers).all()
    np.testing.assert_allclose(among_outliers[:, 3:], alone, rtol=1e-9, atol=1e-9)


@every_case
def test_check_accepts_the_predictor_and_refuses_a_wrong_width(case):
    for estimator in fitted(case):
        estimator.predictor_.check(COLUMNS)
        with pytest.raises(ValueError, match=r"do not fit .*1 inputs|column that does not exist"):
            estimator.predictor_.check(1)


@every_case
def test_check_refuses_numbers_that_are_not_finite(case):
    for estimator in fitted(case):
        predictor = getattr(estimator.predictor_, "lines", [estimator.predictor_])[-1]
        for field in fields(predictor):
            value = getattr(predictor, field.name)
            if np.asarray(value).dtype.kind == "f" and np.size(value):
                with pytest.raises(ValueError, match=r"finite|out of range"):
                    replace(predictor, **{field.name: value * np.nan}).check(COLUMNS)


@every_case
def test_gives_its_diagnostics_in_finite_numbers(case):
    for estimator in fitted(case):
        diagnostics = estimator.diagnostics_
        assert diagnostics.facts
        assert np.isfinite(list(diagnostics.facts.values())).all()
        assert all(np.isfinite(curve).all() for curve in diagnostics.curves.values())
        assert diagnostics.stopped.endswith(".") or not diagnostics.curves


@every_case
def test_separable_rows_are_ranked_with_finite_scores(case):
    X = np.random.default_rng(0).normal(size=(80, 2))
    X[:, 0] += 3 * np.sign(X[:, 0])
    y = 1.0 * (X[:, 0] > 0)
    for score in scores(case.fit(X, y), X):
        assert roc_auc_score(y, score) > 0.99


@every_case
@pytest.mark.slow
def test_constant_predictors_give_everyone_one_finite_score(case):
    X = np.tile([0.0, 0.1, 7.0], (40, 1))
    for score in scores(case.fit(X, outcome(case.kind, np.arange(40.0))), X):
        np.testing.assert_allclose(score, score[0], atol=1e-9, equal_nan=False)


@pytest.mark.parametrize("case", [case for case in CASES if case.kind == "continuous"], ids=str)
def test_a_constant_outcome_is_predicted(case):
    X, _ = cohort(case.kind, rows=40)
    np.testing.assert_allclose(scores(case.fit(X, np.full(40, 0.1)), X), 0.1, atol=1e-6)


@every_case
@pytest.mark.slow
def test_twin_and_constant_columns_do_no_harm(case):
    def padded(X):
        return np.column_stack([X, X[:, 0], -X[:, 0], np.zeros(len(X))])

    X, y = cohort(case.kind)
    new, truth = cohort(case.kind, rows=400, seed=1)
    for score in scores(case.fit(padded(X), y), padded(new)):
        assert spearmanr(score, truth).statistic > 0.4


@every_case
@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (3, 2), (6, 40), (30, 300)])
@pytest.mark.slow
def test_tiny_and_wide_cohorts_give_a_sound_predictor(case, rows, columns):
    X, y = cohort(case.kind, rows, columns)
    for estimator in case.fit(X, y):
        estimator.predictor_.check(columns)
        assert np.isfinite(estimator.predictor_.decision_function(X)).all()


@every_case
@pytest.mark.slow
def test_every_slider_shown_has_an_effect_and_is_safe_at_both_ends(case):
    X, y = cohort(case.kind)
    for parameter, _ in controls(case.model, dict(case.choices), case.kind):
        if parameter.choices:
            continue
        changed = False
        for value in (parameter.steps[0], parameter.steps[-1]):
            try:
                result = scores(case.fit(X, y, **{parameter.key: value}), X)
            except WardlightError:
                continue
            assert np.isfinite(result).all(), f"{parameter.key} = {value}"
            changed = changed or not np.array_equal(result, scores(fitted(case), X))
        assert changed, parameter.key


@every_case
def test_every_choice_gives_a_model_of_its_own(case):
    X, _ = cohort(case.kind)
    for other in CASES:
        if other != case and (other.model, other.kind) == (case.model, case.kind):
            assert not np.array_equal(scores(fitted(other), X), scores(fitted(case), X)), other


@every_case
def test_cancelled_work_stops(case):
    X, y = cohort(case.kind, rows=3000)
    cancel = Event()
    cancel.set()
    for estimator in case.estimators():
        with cancellable(cancel), pytest.raises(Cancelled):
            scores([case.train(estimator, X, y)], X)


class CountingEvent(Event):
    asked = 0

    def is_set(self):
        self.asked += 1
        return super().is_set()


def length_of(case):
    """The setting that says how long training goes on, if there is one."""
    keys = resolve(case.model, dict(case.choices), case.kind)
    return next((key for key in ("trees", "epochs", "iterations", "neurons") if key in keys), None)


@pytest.mark.parametrize("case", list(filter(length_of, CASES)), ids=str)
def test_longer_training_gives_more_chances_to_cancel(case):
    def chances(length):
        with cancellable(cancel := CountingEvent()):
            case.fit(*cohort(case.kind, rows=600), **{length_of(case): length})
        return cancel.asked

    assert chances(50) > chances(1)


@pytest.mark.parametrize("entry", CATALOGUE.values(), ids=CATALOGUE)
def test_controls_are_well_declared(entry):
    for parameter in entry.hyperparameters:
        assert parameter.help.endswith(".")
        assert bool(parameter.choices) != bool(parameter.steps)
        assert list(parameter.steps) == sorted(set(parameter.steps))
        assert parameter.default in (*parameter.choices, *parameter.steps, None)


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        pytest.param(name, preset, id=f"{name}-{preset.label}")
        for name, entry in CATALOGUE.items()
        for preset in entry.presets
    ],
)
@pytest.mark.slow
def test_the_papers_presets_learn(name, preset):
    kind = "binary" if preset.paper == "severity" else "continuous"
    X, y = cohort(kind)
    if preset.scaling == "range":
        X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    for score in scores(Case(name, kind).fit(X, y, **preset.settings), X):
        assert spearmanr(score, y).statistic > 0.4

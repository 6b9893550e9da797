import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_circles
from sklearn.metrics import r2_score, roc_auc_score

from wardlight.core.errors import WardlightError
from wardlight.core.models import mlp
from wardlight.core.models.base import TrainingData
from wardlight.core.models.mlp import PerceptronClassifier, PerceptronRegressor
from wardlight.core.models.network import loss
from wardlight.core.models.network.training import TRAINERS

every_trainer = pytest.mark.parametrize("trainer", TRAINERS)


def wave(rows, seed=0, noise=0.2):
    random = np.random.default_rng(seed)
    X = random.uniform(-3, 3, (rows, 1))
    return X, np.sin(1.5 * X[:, 0]) + noise * random.normal(size=rows)


@every_trainer
def test_learns_a_ring_that_no_line_can(trainer):
    X, y = make_circles(800, noise=0.1, factor=0.4, random_state=0)
    model = PerceptronClassifier(trainer).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.95


@every_trainer
def test_learns_a_wave_in_the_outcomes_units(trainer):
    X, y = wave(1000)
    new, truth = wave(200, seed=1, noise=0)
    model = PerceptronRegressor(trainer).fit(X, 300 + 40 * y)
    assert r2_score(300 + 40 * truth, model.predict(new)) > 0.95


@every_trainer
@pytest.mark.slow
def test_ranks_the_breast_cancer_cohort_unscaled(trainer):
    X, y = load_breast_cancer(return_X_y=True)
    model = PerceptronClassifier(trainer).fit(X[::2], y[::2])
    assert roc_auc_score(y[1::2], model.decision_function(X[1::2])) > 0.97


@every_trainer
def test_the_inputs_units_and_a_column_that_was_constant_change_nothing(trainer):
    X, y = wave(100)
    first, second = (PerceptronRegressor(trainer, epochs=5) for _ in range(2))
    first.fit(np.hstack([X, np.zeros_like(X)]), y)
    second.fit(np.hstack([70 + 1000 * X, np.full_like(X, 0.1)]), y)
    np.testing.assert_allclose(
        first.predict(np.hstack([X, X])), second.predict(np.hstack([70 + 1000 * X, -X])), atol=1e-5
    )


@pytest.mark.parametrize(("trainer", "patience"), [("lm", 6), ("scg", 6), ("adam", 20)])
def test_the_validation_stop_returns_the_best_epochs_weights(trainer, patience):
    X, y = wave(60, noise=1.0)
    model = PerceptronRegressor(trainer).fit(X, y)
    facts, errors = model.diagnostics_.facts, model.diagnostics_.curves["Validation error"]
    assert facts["Validation rows"] == 9
    assert facts["Epoch kept"] == 1 + np.argmin(errors[1:]) == facts["Epochs"] - patience
    fitted = model.diagnostics_.curves["Training error"][facts["Epoch kept"]]
    whole = (9 * errors[facts["Epoch kept"]] + 51 * fitted) / 60
    assert np.mean((model.predict(X) - y) ** 2) == pytest.approx(whole)
    assert "validation" in model.diagnostics_.stopped


@every_trainer
def test_says_when_the_epoch_limit_cut_it_short(trainer):
    diagnostics = PerceptronRegressor(trainer, epochs=2).fit(*wave(100)).diagnostics_
    assert diagnostics.stopped.startswith("Reached the limit of 2 epochs")
    assert len(diagnostics.curves["Training error"]) == 3


@pytest.mark.parametrize(
    ("rows", "units", "holds_back"), [(600, 10, True), (600, 5, False), (400, 10, False)]
)
@pytest.mark.slow
def test_the_evidence_needs_validation_rows_once_its_sample_is_short_of_the_weights(
    rows, units, holds_back
):
    X = np.random.default_rng(0).normal(size=(rows, 80))
    diagnostics = PerceptronRegressor("br", units, epochs=1).fit(X, X[:, 0]).diagnostics_
    assert ("Validation rows" in diagnostics.facts) == holds_back


@pytest.mark.slow
def test_bayesian_regularisation_finds_the_noise_and_uses_few_of_its_weights():
    diagnostics = PerceptronRegressor("br", hidden_units=20).fit(*wave(500)).diagnostics_
    assert diagnostics.facts["Noise SD"] == pytest.approx(0.2, rel=0.1)
    assert diagnostics.facts["Effective weights"] < diagnostics.facts["Weights"] / 3
    assert "settled" in diagnostics.stopped


@pytest.mark.parametrize("estimator", [PerceptronClassifier, PerceptronRegressor])
def test_a_runaway_beta_is_held_and_reported(estimator):
    X = np.random.default_rng(0).normal(size=(50, 52))
    diagnostics = (
        estimator("br", hidden_units=20).fit(X + 3 * (X[:, :1] > 0), X[:, 0] > 0).diagnostics_
    )
    assert diagnostics.facts["Weights"] == 1081
    assert 1 < diagnostics.facts["Effective weights"] < 50
    assert "Noise SD" not in diagnostics.facts
    assert "run away" in diagnostics.notes[0]
    assert "settled" in diagnostics.stopped


@pytest.mark.parametrize("seed", range(8))
def test_bayesian_regularisation_settles_on_weak_signals(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(64, 52))
    y = X[:, :8].sum(axis=1) * (seed % 2) + random.logistic(size=64) > 0.5
    assert "settled" in PerceptronClassifier("br").fit(X, y).diagnostics_.stopped


@every_trainer
@pytest.mark.slow
def test_repeated_patients_are_not_memorised(trainer):
    random = np.random.default_rng(0)
    traits, patients = random.normal(size=(260, 3)), np.repeat(np.arange(60), 20)
    levels = traits[:, 0] + random.normal(size=260)
    X, y = traits[patients], levels[patients] + 0.05 * random.normal(size=len(patients))
    told, untold = (
        PerceptronRegressor(trainer).train(TrainingData(X, y, who))[0] for who in (patients, None)
    )
    errors = [
        np.mean((model.decision_function(traits[60:]) - levels[60:]) ** 2)
        for model in (told, untold)
    ]
    assert errors[0] < 0.8 * errors[1]


@pytest.mark.parametrize(("rows", "rate"), [(100, 10.0), (100, 1e200), (1000, 1e200)])
def test_a_diverging_learning_rate_is_a_plain_error(rows, rate):
    with pytest.raises(WardlightError, match="Lower the learning rate"):
        PerceptronRegressor("adam", epochs=30, learning_rate=rate).fit(*wave(rows))


@pytest.mark.parametrize("trainer", ["lm", "br"])
@pytest.mark.parametrize(
    ("module", "limit", "value", "note"),
    [
        (mlp, "MOST_ROWS", 300, "a random 300 of the 1,000 rows"),
        (loss, "_CURVATURE_ROWS", 200, "curvature comes from a random 200"),
        (loss, "LARGEST_MATRIX", 50, "curvature comes from a random 50"),
    ],
)
def test_each_bound_on_cost_is_stated_and_still_learns(
    monkeypatch, trainer, module, limit, value, note
):
    monkeypatch.setattr(module, limit, value)
    X, y = wave(1000)
    order = np.argsort(X[:, 0])
    model = PerceptronRegressor(trainer, hidden_units=17 if value == 50 else 10)
    model.fit(X[order], y[order])
    assert note in model.diagnostics_.notes[0]
    assert model.score(*wave(200, seed=1, noise=0)) > 0.95

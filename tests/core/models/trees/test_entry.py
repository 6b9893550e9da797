"""What all seven methods promise, as the catalogue builds them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from tests.core.models.trees.rows import noisy
from wardlight.core.models.catalogue import controls, resolve
from wardlight.core.models.trees.entry import ENTRY, METHODS

every_method = pytest.mark.parametrize("method", METHODS)


def build(**chosen):
    (member,) = ENTRY.build(resolve("ensemble", chosen, "binary"), "binary", 0)
    return member.estimator


def test_the_paper_has_a_preset_for_each_method():
    models = [build(**preset.settings) for preset in ENTRY.presets]
    assert [type(model) for model in models] == list(METHODS.values())
    assert {(model.trees, model.splits) for model in models} == {(100, 5)}


@every_method
def test_every_control_on_show_changes_the_model(method):
    X, y = noisy(rows=200)
    usual = build(method=method).fit(X, y).decision_function(X)
    for control, value in controls("ensemble", {"method": method}, "binary")[1:]:
        ends = control.choices or (control.steps[0], control.steps[-1])
        others = (build(method=method, **{control.key: end}) for end in ends if end != value)
        changed = ((model.fit(X, y).decision_function(X) != usual).any() for model in others)
        assert any(changed), control.key


@every_method
def test_the_last_round_is_the_fitted_model_and_earlier_rounds_stay_as_they_were(method):
    X, y = noisy()
    rounds = list(build(method=method, trees=8).rounds(X, y))
    assert [len(each.says) for each in rounds] == list(range(1, len(rounds) + 1))
    for count in (3, len(rounds)):
        fitted = build(method=method, trees=count).fit(X, y)
        assert_array_equal(
            rounds[count - 1].predictor().decision_function(X), fitted.decision_function(X)
        )
    for each in rounds:
        assert each.weights.sum() == pytest.approx(1)
        assert np.abs(each.margins(X, y)).max() <= 1 + 1e-12


@every_method
def test_defaults_rank_a_rare_event_nearly_as_well_as_the_truth(method):
    X, y = noisy(rows=8000, event_share=0.07, noise=1.5)
    scores = build(method=method).fit(X[:4000], y[:4000]).decision_function(X[4000:])
    truth = roc_auc_score(y[4000:], X[4000:, :3].sum(axis=1))
    assert roc_auc_score(y[4000:], scores) > truth - 0.05


@every_method
@settings(max_examples=25)
@given(data=st.data(), rows=st.integers(2, 30))
def test_any_rows_and_settings_give_a_finite_model_with_a_tree(method, data, rows):
    X = data.draw(arrays(float, (rows, 2), elements=st.sampled_from([0, 1, 2, -1e300])))
    y = data.draw(arrays(bool, rows))
    y[:2] = True, False
    chosen = {
        control.key: data.draw(st.sampled_from(list(control.choices or control.steps[:9])))
        for control, _ in controls("ensemble", {"method": method}, "binary")[1:]
    }
    model = build(method=method, **chosen).fit(X, y)
    model.predictor_.check(2)
    assert np.isfinite(np.concatenate(list(model.diagnostics_.curves.values()))).all()

"""Several classes, against scikit-learn, statsmodels and the yes-or-no outcome."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as peer
from sklearn.datasets import load_iris
from statsmodels.discrete.conditional_models import ConditionalLogit

import wardlight
from tests import wards
from tests.core.outcomes.kinds import patients
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.external.validation import measure
from wardlight.core.validation.predictions import Predictions

ASKED = {"outcome": "diagnosis", "classes": True, "only": wards.FINDINGS, "patient": "id"}
QUICK = {"model": "logistic", "folds": 3}


def drawn(rows=300, seed=0, sharpened=1.0):
    """Simulated: true chances of four classes, made too extreme by a power."""
    random = np.random.default_rng(seed)
    chances = random.dirichlet([3, 1, 0.7, 0.4], rows)
    y = (chances.cumsum(axis=1) < random.random((rows, 1))).sum(axis=1) * 1.0
    given = np.maximum(chances, 1e-4) ** sharpened
    outcome = Outcome("x", "classes", levels=tuple("abcd"), urgent=("d",))
    given /= given.sum(axis=1, keepdims=True)
    return Predictions(outcome, y, given, np.arange(rows), np.zeros(rows, int))


def test_a_class_coded_9_keeps_its_patients():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"cause": [1, 2, 3, 9] * 40, "marker": random.normal(size=160)})
    result = wardlight.Analysis(frame, outcome="cause", classes=True).evaluate(**QUICK)
    assert len(result.predictions) == 160


def test_each_metric_and_its_mean_are_scikit_learns():
    p = drawn()
    given, kind = p.predicted.argmax(axis=1), p.outcome.type
    precision, sensitivity, f_score, _ = peer.precision_recall_fscore_support(p.y, given)
    cells = peer.multilabel_confusion_matrix(p.y, given)
    specificity = cells[:, 0, 0] / cells[:, 0].sum(axis=1)
    expected = {
        "precision": precision,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "f_score": f_score,
        "g_mean": np.sqrt(sensitivity * specificity),
        "auroc": peer.roc_auc_score(p.y, p.predicted, multi_class="ovr", average=None),
    }
    found, by_class = measure(p, None), kind.metrics_by_level(p, None).values()
    for name, each in expected.items():
        assert [own[name].value for own in by_class] == pytest.approx(each)
        assert found[name].value == pytest.approx(each.mean())
    assert found["accuracy"].value == pytest.approx(peer.accuracy_score(p.y, given))
    brier = peer.brier_score_loss(p.y, p.predicted, scale_by_half=True)
    assert found["brier"].value == pytest.approx(brier)
    assert np.array_equal(kind.confusion(p, None).counts, peer.confusion_matrix(p.y, given))


def test_a_class_that_nobody_has_is_left_out_and_one_that_nobody_is_given_counts_as_zero():
    p = drawn()
    p = p.take((p.y != 2) & (p.predicted.argmax(axis=1) != 3))
    given, found = p.predicted.argmax(axis=1), measure(p, None)
    own = {"labels": [0, 1, 3], "average": "macro", "zero_division": 0}
    assert found["precision"].value == pytest.approx(peer.precision_score(p.y, given, **own))
    assert found["sensitivity"].value == pytest.approx(peer.recall_score(p.y, given, **own))
    assert all(each.low < each.value < each.high for each in found.values())


@pytest.mark.slow
def test_the_intervals_of_the_means_cover_the_truth():
    truth = measure(drawn(100_000, seed=999), None)
    samples = [measure(drawn(200, seed), None) for seed in range(150)]
    for name, true in truth.items():
        assert np.mean([each[name].low < true.value < each[name].high for each in samples]) > 0.9


def test_the_calibration_slope_is_that_of_a_conditional_logit():
    p = drawn(sharpened=2)
    design = np.column_stack([np.tile(np.eye(4)[:, 1:], (300, 1)), np.log(p.predicted).ravel()])
    chosen = np.eye(4)[p.y.astype(int)].ravel()
    fitted = ConditionalLogit(chosen, design, groups=np.repeat(range(300), 4)).fit(method="newton")
    slope = p.outcome.type.calibration(p)["slope"]
    assert slope.value == pytest.approx(fitted.params[-1], abs=1e-4)
    assert (slope.low, slope.high) == pytest.approx(fitted.conf_int()[-1], abs=0.03)


def test_the_verdict_tells_true_chances_from_those_that_are_too_extreme():
    true, extreme = (drawn(4000, sharpened=power) for power in (1, 2))
    assert true.outcome.type.calibration_item(true).status == "good"
    assert "too extreme" in true.outcome.type.calibration_item(extreme).sentence


def test_iris_has_matlabs_relief_weights_and_no_leak():
    iris = load_iris(as_frame=True)
    frame = iris.data.assign(species=iris.target_names[iris.target])
    weights = wardlight.Analysis(frame, "species", classes=True).rank(relief="classic")
    assert weights[iris.feature_names].tolist() == pytest.approx(
        [0.1399, 0.1226, 0.3590, 0.3754], abs=2e-4
    )


def test_a_yes_or_no_copy_of_one_class_is_a_leak():
    frame = patients()[["crp", "age", "diagnosis"]]
    frame["x1"] = (frame["diagnosis"] == "cold") * 1
    assert list(wardlight.Analysis(frame, "diagnosis", classes=True).set_aside) == ["x1"]


def test_what_the_classes_are_called_changes_no_number():
    frame = patients()
    frame.loc[frame.index[frame["diagnosis"] == "cold"][:4], "creatinine"] = 40
    frame.loc[frame.index[frame["diagnosis"] == "clot"][:3], "crp"] = 9000
    renamed = frame.replace({"cold": "z", "sepsis": "a"})
    first, second = (
        wardlight.Analysis(data, **ASKED, **QUICK, urgent=urgent, features=4).fit()
        for data, urgent in ((frame, "sepsis"), (renamed, "a"))
    )
    lists = [model.triage(wards.ward())["risk"].sort_index() for model in (first, second)]
    pd.testing.assert_series_equal(*lists, atol=1e-4)


def test_the_list_goes_by_the_urgent_classes_and_without_any_it_has_no_order():
    def listed(urgent=None, **bands):
        model = wardlight.Analysis(patients(), **ASKED, **QUICK, urgent=urgent).fit()
        return model.triage(wards.ward(), explain=True, **bands)

    for urgent in (["sepsis", "clot"], ["cold"]):
        table = listed(urgent=urgent).dropna(subset="risk")
        chances = table.filter(like="chance_").rename(columns=lambda name: name[7:])
        assert table["risk"].tolist() == pytest.approx(chances[urgent].sum(axis=1).tolist())
        assert table["risk"].is_monotonic_decreasing
        assert chances.sum(axis=1).tolist() == pytest.approx([1] * len(table))
        assert table["class"].tolist() == chances.idxmax(axis=1).tolist()
    assert (listed(urgent="sepsis", sensitivity=0.99)["band"] == "high").sum() > (
        listed(urgent="sepsis", sensitivity=0.5)["band"] == "high"
    ).sum()
    with pytest.raises(WardlightError, match="no bands"):
        listed(capacity=3)
    table = listed()
    assert table["row"].tolist() == list(range(1, 31))
    assert set(table["band"]) == {"assess by hand"}
    assert table["class"].notna().sum() > 25
    assert "No class was marked as urgent" in " ".join(table.attrs["notes"])


def test_a_rare_class_is_named_with_an_offer_to_merge_it():
    frame = patients()
    frame.loc[:6, "diagnosis"] = "flu"
    notes = wardlight.Analysis(frame, **ASKED, model="logistic").evaluate().notes
    assert any("“flu” in 7 patients" in note and "merge=" in note for note in notes)
    assert not any(
        "flu”" in n for n in wardlight.Analysis(frame, **ASKED, **QUICK).evaluate().notes
    )
    frame = frame[3:]
    with pytest.raises(WardlightError, match=r"“flu” in 4 patients.*cold\+flu"):
        wardlight.Analysis(frame, **ASKED)
    merged = wardlight.Analysis(frame, **ASKED, **QUICK, merge="cold+flu").evaluate().to_dict()
    assert sorted(map(sum, merged["confusion"]["counts"])) == sorted(
        frame["diagnosis"].replace("flu", "cold").value_counts()
    )


def test_values_that_hold_a_plus_can_be_merged():
    frame = patients().replace({"sepsis": "HER2+", "clot": "ER+ PR+"})
    analysis = wardlight.Analysis(frame, **ASKED, **QUICK, merge="HER2++ER+ PR+")
    assert set(analysis.evaluate().predictions["outcome"]) == {"cold", "ER+ PR+ or HER2+"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"urgent": "spesis"}, "No row has diagnosis 'spesis'"),
        ({"urgent": ["sepsis", "clot", "cold"]}, "Every class"),
        ({"merge": "cold+flu"}, "No row has diagnosis 'flu'"),
        ({"merge": "cold"}, "two or more"),
        ({"merge": "cold+clot+sepsis"}, "from 2 to 20"),
        ({"event": "sepsis"}, "no event"),
        ({"continuous": True}, "not both"),
        ({"threshold": 0.2}, "threshold"),
        ({"classes": False, "event": "sepsis", "merge": "cold+clot"}, "merged"),
    ],
)
def test_a_wrong_option_is_refused(options, words):
    with pytest.raises(WardlightError, match=words):
        wardlight.Analysis(patients(), **ASKED | options)


def test_a_patient_with_an_urgent_class_on_any_row_has_it():
    kind = drawn().outcome.type
    y, whose = np.array([3, 0, 1, 2, 0, np.nan]), np.array([0, 0, 1, 1, 2, 2])
    assert kind.reduce(y, whose, "first").tolist() == [3, 2, 0]


@pytest.mark.slow
def test_holding_out_each_patient_measures_each_class_by_its_own_chance():
    analysis = wardlight.Analysis(patients(70), **ASKED, model="logistic", urgent="sepsis")
    result = analysis.evaluate(folds=70)
    chances = result.predictions.filter(like="chance_")
    pooled = peer.roc_auc_score(result.predictions["outcome"], chances, multi_class="ovr")
    assert result.metrics.loc["auroc", "value"] == pytest.approx(pooled)


@pytest.mark.slow
def test_hcv(cohorts):
    result = wardlight.Analysis(cohorts / "hcv.csv", "Category", classes=True).evaluate("logistic")
    assert result.confusion.sum(axis=1).tolist() == [533, 7, 24, 21, 30]
    assert result.metrics.loc["auroc", "value"] > 0.9
    found = np.diag(result.confusion) / result.confusion.sum(axis=1)
    assert result.by_class["sensitivity"].to_dict() == pytest.approx(found.to_dict())

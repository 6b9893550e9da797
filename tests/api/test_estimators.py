import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import wardlight
from wardlight.core.models.logistic import PenalisedLogistic

NUMBERS = ["age", "crp", "spo2"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", ["Classifier", "Regressor"])
def test_passes_scikit_learns_checks(name):
    check_estimator(getattr(wardlight, name)("logistic" if name == "Classifier" else "linear"))


@pytest.mark.parametrize(
    "estimator",
    [
        PenalisedLogistic(),
        wardlight.Classifier("svm", kernel="linear"),
        wardlight.Classifier("ensemble", method="rusboost", trees=20),
    ],
    ids=repr,
)
def test_cross_validated_risks_are_calibrated_in_a_pipeline(names, estimator):
    cohort = names["simulated"](900, seed=5)
    pipeline = make_pipeline(StandardScaler(), estimator)
    died = cohort["died"].map({0: "no", 1: "yes"})
    risk = cross_val_predict(pipeline, cohort[NUMBERS], died, cv=3, method="predict_proba")[:, 1]
    for half in (risk < np.median(risk), risk >= np.median(risk)):
        assert risk[half].mean() == pytest.approx(cohort["died"][half].mean(), abs=0.05)
    assert np.ptp(risk) > 0.5


def test_it_gives_the_risks_of_the_analysiss_model(names):
    cohort, today = names["cohort"], names["today"]
    cohort.loc[::9, "crp"] = np.nan
    model = wardlight.Analysis(cohort, "died", only=NUMBERS, folds=2).fit("svm", C=3, features=2)
    estimator = clone(wardlight.Classifier("svm", features=2).set_params(C=3))
    estimator = pickle.loads(pickle.dumps(estimator.fit(cohort[NUMBERS], cohort["died"])))
    risks = model.triage(today)["risk"].dropna()
    np.testing.assert_array_equal(estimator.predict_proba(today[NUMBERS])[risks.index, 1], risks)

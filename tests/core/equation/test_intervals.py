"""An equation's intervals, against statsmodels and against a known truth. All is simulated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import wardlight
from tests.samples import sample_of
from wardlight.core.equation.describing import describe
from wardlight.core.equation.terms import round_step
from wardlight.core.fitting.training_set import TrainingSet
from wardlight.core.follow_up import FollowUp
from wardlight.core.models.partial_likelihood import PartialLikelihood
from wardlight.core.recipe import Recipe
from wardlight.core.report.model_sections import model_sections

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"a": RANDOM.normal(60, 12, 400), "b": RANDOM.normal(3, 0.5, 400)})
LATENT = 0.06 * (X["a"] - 60) - (X["b"] - 3) + RANDOM.logistic(size=400)
LEVEL = np.digitize(LATENT, [-0.7, 0.9])
DESIGN = sm.add_constant(X)


def analysis_of(y, frame=X, **question):
    return wardlight.Analysis(frame.assign(y=y), "y", confirm_predictors=True, **question)


def per_unit(table):
    """Each term's unshrunken coefficient and its interval."""
    terms = table[table["step"].notna()]
    sizes = terms[["unshrunken", "low", "high"]].to_numpy()
    return (np.log(sizes) if "ratio" in table else sizes) / terms[["step"]].to_numpy()


def theirs(fitted, rows):
    return np.column_stack([np.ravel(fitted.params, "F"), fitted.conf_int()])[rows]


def test_logistic_intervals_are_unshrunken_whatever_the_penalty():
    analysis, fitted = analysis_of(1 * (LATENT > 0), event="1"), sm.Logit(LATENT > 0, DESIGN).fit()
    for penalty in (0, 100):
        table = analysis.equation("logistic", penalty=penalty)
        assert per_unit(table) == pytest.approx(theirs(fitted, [1, 2]), abs=1e-6)
        is_ordinary = list(table["coefficient"]) == pytest.approx(list(fitted.params), abs=1e-6)
        assert is_ordinary == (penalty == 0)


def test_linear_ordinal_and_multinomial_intervals():
    table = analysis_of(LATENT, worse="high").equation("linear")
    assert per_unit(table) == pytest.approx(theirs(sm.OLS(LATENT, DESIGN).fit(), [1, 2]), abs=1e-6)
    table = analysis_of(LEVEL, level=["0", "1", "2"]).equation("logistic")
    fitted = OrderedModel(LEVEL, X, distr="logit").fit(method="newton")
    assert per_unit(table) == pytest.approx(theirs(fitted, [0, 1]), abs=1e-4)
    table = analysis_of(np.array(["p", "q", "r"])[LEVEL], classes=True).equation("logistic")
    fitted = sm.MNLogit(LEVEL, DESIGN).fit()
    assert per_unit(table) == pytest.approx(theirs(fitted, [1, 2, 4, 5]), abs=1e-4)


def test_repeating_a_patients_rows_does_not_narrow_an_interval():
    once = X.assign(y=1 * (LATENT > 0), who=[f"P{each}" for each in range(len(X))])
    fourfold = pd.concat([once] * 4, ignore_index=True)
    analysis = analysis_of(fourfold["y"], fourfold, event="1", patient="who", reduce="rows")
    robust = sm.Logit(once["y"], DESIGN).fit(cov_type="HC0")
    assert per_unit(analysis.equation("logistic")) == pytest.approx(theirs(robust, [1, 2]), 0.005)


def test_coxs_score_residuals_are_those_of_statsmodels():
    time, ending = np.exp(-LATENT).to_numpy(), 1 * (np.arange(400) % 3 > 0)
    ours = PartialLikelihood(X.to_numpy(), FollowUp(time, ending, 1.0))
    ours.minimise(0)
    residuals = sm.PHReg(time, X.to_numpy(), ending).score_residuals(ours.weights)
    # statsmodels sets each row against its own time's mean only, so the totals alone agree.
    assert ours.row_gradients().sum(axis=0) == pytest.approx(np.nansum(residuals, 0), abs=1e-3)
    influence = ours.row_gradients() @ ours.covariance(0)
    for row in (3, 40, 77):
        kept = np.arange(400) != row
        without = PartialLikelihood(X.to_numpy()[kept], FollowUp(time[kept], ending[kept], 1.0))
        without.minimise(0)
        assert without.weights - ours.weights == pytest.approx(influence[row], rel=0.15, abs=2e-5)


@pytest.mark.slow
def test_intervals_cover_the_truth_at_the_fewest_events_allowed():
    truth, covered = np.array([1.0, 0.5, -0.5, 0, 0, 0, 0, 0]), []
    for seed in range(150):
        random = np.random.default_rng(seed)
        inputs = random.normal(size=(170, 8))
        sample = sample_of(inputs, 1.0 * (random.random(170) < expit(inputs @ truth - 1.2)))
        found = describe(Recipe.of("logistic", "binary"), sample, TrainingSet(sample))
        for term, true in zip(found.terms if found.has_intervals else (), truth, strict=False):
            covered.append(term.ordinary.low < true * term.step < term.ordinary.high)
    assert len(covered) > 600
    assert 0.92 < np.mean(covered) < 0.97


def test_separation_is_named_and_spares_the_other_terms():
    rare = 1 * ((LATENT > 0) & (np.arange(400) < 24))
    analysis = analysis_of(1 * (LATENT > 0), X.assign(rare=rare), event="1")
    table = analysis.equation("logistic", penalty=0).set_index("term")
    assert table["low"].isna().to_dict() == {"Intercept": 1, "a": 0, "b": 0, "rare": 1}
    ratios = analysis.describe("logistic", penalty=0)["Odds ratios"]
    assert "no one value for rare" in ratios.summary
    for penalty, is_told in ((0, True), ("auto", False)):
        notes = " ".join(analysis.evaluate("logistic", penalty=penalty).notes)
        assert ("separate the outcomes completely" in notes) == is_told


def test_there_are_no_intervals_after_selection_or_with_few_events():
    selected = analysis_of(1 * (LATENT > 0), event="1", features=1)
    few = analysis_of(1 * (LATENT.rank() > 392), event="1")
    for analysis, why in ((selected, "Relief picked"), (few, "5 outcomes for each weight")):
        assert analysis.equation("logistic")["low"].isna().all()
        assert why in analysis.describe("logistic")["Odds ratios"].method


@pytest.mark.parametrize(
    ("low", "high", "step"), [(51, 70, 10), (0.9, 1.4, 0.5), (212e3, 303e3, 5e4), (0.2, 0.3, 0.1)]
)
def test_a_step_is_round_and_fits_between_the_quartiles(low, high, step):
    assert round_step(low, high) == pytest.approx(step)


def test_a_solver_that_stopped_short_does_not_borrow_the_intervals_of_least_squares():
    analysis = analysis_of(LATENT, worse="high")
    for iterations, is_short in ((1, True), (2000, False)):
        part = analysis.describe("linear", solver="adam", iterations=iterations)["Differences"]
        assert ("Unshrunken (95% interval)" in part.table) == is_short


def test_separation_is_told_first_on_a_table_too_wide_for_intervals():
    wide = np.random.default_rng(0).normal(size=(40, 600))
    sample, recipe = (
        sample_of(wide, 1.0 * (wide[:, 0] > 0)),
        Recipe.of("logistic", "binary", {"penalty": 0}),
    )
    ratios, *_ = model_sections(describe(recipe, sample, TrainingSet(sample)))
    assert ratios.sentence.startswith("With no penalty, some predictors separate")

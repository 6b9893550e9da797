import pytest

import wardlight


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exlude": "los"}, "Did you mean exclude"),
        ({"exclude": "loss"}, "Did you mean los"),
        ({"only": []}, "only names no column"),
        ({"folds": 2.5}, "folds cannot be 2.5"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"scaling": "minmax"}, "scaling is one of robust"),
        ({"continuous": "no"}, "True or False"),
        ({"threshold": 0.2, "sensitivity": 0.9}, "either threshold or sensitivity"),
        ({"model": "svm", "set": {"trees": 3}}, "'trees' has no effect"),
    ],
)
def test_a_bad_keyword_is_refused_by_name(names, options, message):
    with pytest.raises(wardlight.WardlightError, match=message):
        wardlight.Analysis(names["cohort"], "died", **options)


def test_a_question_names_the_keyword_that_settles_it(names):
    cohort = names["cohort"].replace({"died": {0: "north", 1: "south"}})
    with pytest.raises(wardlight.WardlightError, match="event="):
        wardlight.Analysis(cohort, "died")


def test_a_categorical_of_numbers_stays_one_unless_it_is_overruled(names):
    cohort = names["cohort"].assign(Bay=lambda f: (f.index % 3 * 10).astype("category"))
    for options, levels in (({}, ("0", "10", "20")), ({"kind": {"bay": "number"}}, ())):
        sample = wardlight.Analysis(cohort, "died", **options)._core.cohort.sample
        assert (sample.features[-1].name, sample.features[-1].levels) == ("Bay", levels)


def test_a_calls_options_hold_for_that_call_only(names):
    analysis = wardlight.Analysis(names["cohort"], "died", model="svm", set={"C": 3}, folds=3)
    before = analysis.evaluate().to_dict()
    other = analysis.evaluate(C=1, folds=4, threshold=0.5, features=1, scaling="rank").to_dict()
    assert (before["settings"]["C"], other["settings"]["C"], other["threshold"]) == (3, 1, 0.5)
    assert analysis.evaluate().to_dict() == before


def test_nothing_is_written_over_the_cohorts_file(names):
    names["cohort"].to_csv("cohort.csv", index=False)
    analysis = wardlight.Analysis("cohort.csv", "died", model="logistic", folds=3)
    for write in (analysis.save, analysis.report, analysis.fit().save):
        with pytest.raises(wardlight.WardlightError, match="already used"):
            write("cohort.csv")

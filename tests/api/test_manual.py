"""The code in the manual and in the docstrings runs, and shows what it says."""

import doctest
import inspect
from inspect import signature

import pytest

import wardlight


@pytest.mark.slow
def test_the_manuals_code_runs(examples, names):
    for code in examples[1:]:
        exec(code, names)
    assert names["analysis"].predictors == ["age", "sex", "crp", "spo2"]
    assert names["result"].metrics.loc["auroc", "low"] > 0.5
    assert (names["ranked"]["band"] == "high").sum() == 3


def public():
    for name in wardlight.__all__:
        yield (exported := getattr(wardlight, name))
        if name in ("Analysis", "Model", "Result"):
            yield from (
                f for n, f in vars(exported).items() if inspect.isfunction(f) and n[0] != "_"
            )


@pytest.mark.filterwarnings("ignore:The bundle has")
def test_whatever_takes_arguments_explains_them_with_an_example_that_runs(names, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", "absent")  # drawing a bundle's figures takes seconds
    names["analysis"] = wardlight.Analysis(names["cohort"], "died", exclude="los", folds=3)
    names["model"] = names["analysis"].fit("logistic")
    given = (wardlight.Model, wardlight.Performance, wardlight.Result, wardlight.WardlightError)
    for each in public():
        if each not in given:
            takes_some = set(signature(each).parameters) - {"self"}
            assert "Parameters\n" in each.__doc__ or not takes_some, each
            test = doctest.DocTestParser().get_doctest(each.__doc__, names, str(each), None, 0)
            failed, attempted = doctest.DocTestRunner().run(test)
            assert attempted > failed == 0, each

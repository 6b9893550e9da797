import pytest

from wardlight.core.errors import WardlightError
from wardlight.core.models.catalogue import CATALOGUE, changed, presets_for, resolve


def test_numbers_may_be_given_as_text():
    settings = resolve("svm", {"kernel": "polynomial", "degree": "2", "C": "1e1"}, "binary")
    assert (settings["degree"], settings["C"]) == (2, 10)


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        ("svm", {"kernel": "linear", "degree": "2"}, "'degree' has no effect"),
        ("svm", {"kernel": "cubic"}, "must be one of"),
        ("svm", {"kernel": "polynomial", "degree": "2.5"}, "whole number"),
        ("grnn", {"spread": "-1"}, "must be a number from"),
        ("grnn", {"spread": "nan"}, "must be a number from"),
        ("linear", {}, "no model 'linear' for a binary outcome"),
    ],
)
def test_a_wrong_setting_is_named(model, settings, cause):
    with pytest.raises(WardlightError, match=cause):
        resolve(model, settings, "binary")


def test_a_change_keeps_only_the_settings_that_still_apply():
    before = {"kernel": "polynomial", "degree": 2, "C": 10}
    after = resolve("svm", changed("svm", before, "binary", "kernel", "rbf"), "binary")
    assert after["C"] == 10
    assert "degree" not in after


@pytest.mark.parametrize(("kind", "count"), [("binary", 19), ("continuous", 4)])
def test_the_presets_are_as_many_as_the_papers_print(kind, count):
    assert sum(len(presets_for(name, kind)) for name in CATALOGUE) == count

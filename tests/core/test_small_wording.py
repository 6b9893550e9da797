"""Numbers, names and commands as a reader meets them."""

import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

import wardlight
from wardlight.api.options import command_line
from wardlight.core.intake.table_one import table_one
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.validation.confusion import Confusion
from wardlight.core.validation.formats import RATIO
from wardlight.core.validation.intervals import Estimate
from wardlight.core.validation.metrics import METRICS


def analysis(event=">0"):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, 3)).round(2), columns=["excess", "crp", "change"])
    frame["excess"] -= 5
    return wardlight.Analysis(frame, outcome="change", event=event)._core


def test_zero_has_no_sign_and_an_interval_shows_two_ends():
    assert METRICS["r2"].format(-0.0001) == "-0.0001"
    assert METRICS["r2"].format(-1e-9) == "0.000"
    assert RATIO.interval(Estimate(0.5, 0.498, 0.503)) == "0.498 to 0.503"
    assert RATIO.interval(Estimate(0.5, 0.41, 0.6)) == "0.41 to 0.60"
    assert RATIO.interval(Estimate(0.5, 0.5, 0.5)) == "no spread"


def test_one_false_alarm_is_singular():
    kind = analysis().cohort.sample.outcome.type
    assert "1 false alarm," in kind.confusion_text(Confusion(3, 1, 2, 9), 0.5)
    assert "1.5 false alarms," in kind.confusion_text(Confusion(3, 1.5, 2, 9), 0.5)


@pytest.mark.parametrize(("event", "other"), [(">0", "<=0"), (">=1", "<1"), ("<0", ">=0")])
def test_the_other_side_of_a_comparison_is_named_as_one(event, other):
    assert analysis(event).cohort.sample.outcome.other_label == f"change {other}"


def test_table_one_exports_negative_medians_with_no_apostrophe():
    text = to_csv(table_one(analysis().cohort)).decode()
    assert "\nexcess,−" in text
    assert "'" not in text


def test_top_n_is_never_more_than_there_are():
    assert analysis().with_selection(40).recipe.selection == 2


def test_a_printed_command_uses_the_quotes_that_every_shell_knows():
    typed = ["--event", ">=14", "Age (years)", "sex!=M", "", "it's", "a.csv"]
    assert command_line(typed) == '--event ">=14" "Age (years)" "sex!=M" "" "it\'s" a.csv'
    assert command_line(["$HOME", "`id`"]) == "'$HOME' '`id`'"


@given(some.lists(some.text(" a\\\"'$`!=\n<;é", max_size=6)))
def test_a_printed_command_reads_back(typed):
    assert shlex.split(command_line(typed)) == typed

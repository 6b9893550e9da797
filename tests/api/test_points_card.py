"""The card, added up by hand from its file, gives the triage list's answers."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import wardlight
from tests import wards
from tests.core.outcomes.kinds import options_for, patients
from wardlight.core.errors import WardlightError

KINDS = ["binary", "continuous", "ordered", "time-to-event"]


@cache
def analysis(kind):
    return wardlight.Analysis(patients(), folds=3, **options_for(kind))


def bands_and_totals(card):
    return card[card["term"] != "Total"], card[card["term"] == "Total"].set_index("points")


def total_by_hand(bands, patient):
    total = 0
    for name, own in bands.groupby("term"):
        value = patient[name]
        if pd.isna(value) or isinstance(value, str):
            holds = own["band"] == ("missing" if pd.isna(value) else value)
        else:
            holds = ~(own["from"] > value) & ~(own["below"] <= value) & (own["band"] != "missing")
        (points,) = own.loc[holds, "points"]
        total += points
    return total


def ward_for(bands):
    """With a patient on each cut-off, one just under it, and one who lacks that finding."""
    cuts = bands.dropna(subset="from")
    changes = [
        (name, value)
        for name, cut in zip(cuts["term"], cuts["from"], strict=True)
        for value in (cut, cut - 0.001, np.nan)
    ]
    ward = wards.ward(len(changes) + 40).fillna({"crp": 20})
    for row, (name, value) in enumerate(changes):
        ward.loc[row, name] = value
    return ward


def assert_card_gives_the_list(model):
    bands, totals = bands_and_totals(model.equation())
    ward = ward_for(bands)
    listed = model.triage(ward).sort_values("row")
    answer = next(name for name in ("risk", "prediction", "urgency") if name in totals)
    by_hand = [total_by_hand(bands, patient) for _, patient in ward.iterrows()]
    assert len(set(by_hand)) > 3
    assert listed["points"].tolist() == by_hand
    np.testing.assert_allclose(listed[answer], totals.loc[by_hand, answer], rtol=1e-12)
    assert (listed.groupby("points")[answer].nunique() == 1).all()
    assert totals[answer].is_monotonic_increasing


@pytest.mark.parametrize("kind", KINDS)
def test_the_card_gives_the_lists_answers_from_a_saved_model(kind, tmp_path):
    analysis(kind).fit("points").save(tmp_path / "card.wardlight")
    assert_card_gives_the_list(wardlight.load(tmp_path / "card.wardlight"))


def test_a_recalibrated_card_gives_the_new_answers():
    later = patients(300, seed=5)
    later = later[(later["status"] == "Died") | (later.index % 2 == 0)]
    assert_card_gives_the_list(analysis("binary").fit("points").recalibrate(later))


@pytest.mark.parametrize("items", [1, 3, 6])
def test_the_card_keeps_to_its_items_and_asks_only_for_its_findings(items):
    model = analysis("binary").fit("points", items=items)
    bands, _ = bands_and_totals(model.equation())
    assert 1 <= len(bands) - 2 * bands["term"].nunique() <= items
    assert set(model.columns) == set(bands["term"])
    assert (bands.groupby("term")["points"].min() == 0).all()


def test_more_points_are_worse_where_the_low_end_is():
    low = wardlight.Analysis(patients(), folds=3, **options_for("continuous") | {"worse": "low"})
    _, totals = bands_and_totals(low.fit("points").equation())
    assert len(totals) > 3
    assert totals["prediction"].is_monotonic_decreasing


def test_the_verdict_says_what_simplicity_costs():
    card, plain = (
        analysis("binary").evaluate("points", items=1),
        analysis("binary").evaluate("logistic"),
    )
    cost = plain.metrics.loc["auroc", "value"] - card.metrics.loc["auroc", "value"]
    assert f"Simplicity costs {cost:.3f} in AUROC" in card.verdict.to_csv()


def test_several_classes_are_told_why_they_have_no_card():
    with pytest.raises(WardlightError, match="one total cannot choose among classes"):
        analysis("classes").evaluate("points")

"""Whatever the Cohort page can choose, a command and Python can say."""

import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import wardlight
from wardlight.api.cohort import choices_from
from wardlight.core.intake.choices import CohortChoices


def test_every_choice_comes_from_an_option():
    source = inspect.getsource(choices_from)
    assert [each.name for each in fields(CohortChoices) if f" {each.name}=" not in source] == []


@pytest.mark.parametrize(("order", "first"), [("ab", "early"), ("ba", "late")])
def test_the_stated_order_of_periods_says_which_row_is_first(order, first):
    """Simulated: each marker tells the outcome in one period only."""
    random = np.random.default_rng(0)
    died = np.repeat(random.integers(0, 2, 120), 2)
    early, late = random.normal(size=(2, 240)) + 1.5 * died * np.tile(np.eye(2), 120)
    frame = pd.DataFrame(
        {"id": np.repeat([f"P{n}" for n in range(120)], 2), "phase": ["a", "b"] * 120}
    ).assign(early=early, late=late, died=died)
    asked = {"patient": "id", "time": "phase", "period": list(order), "reduce": "first-row"}
    assert wardlight.Analysis(frame, outcome="died", **asked).rank().idxmax() == first

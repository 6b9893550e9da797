import numpy as np
import pytest

from tests.core.intake.cohorts import cohort_of, simulated_patients
from wardlight.core.figures.cohort import distribution, missing_map
from wardlight.core.intake.table_one import one_column

NAME = "<b>LDH</b>"


@pytest.fixture(scope="module")
def cohort():
    place = np.arange(60)
    ldh = np.where(place % 4 == 1, np.nan, np.exp(place % 9) + 0.5)
    return cohort_of(simulated_patients(**{NAME: ldh, "ward": ["x", "x", "y"] * 20}))


def test_the_map_puts_gaps_under_their_outcome(cohort):
    figure = missing_map(cohort.sample)
    (stripes,) = np.array(figure.data[0].z)
    assert (stripes[:10].mean(), stripes[10:].sum()) == (pytest.approx(0.5, abs=0.01), 0)
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;LDH&lt;/b&gt;  25%",)


@pytest.mark.parametrize("name", ["age", "crp", NAME])
def test_each_groups_shares_add_up_to_one(cohort, name):
    figure = distribution(one_column(cohort, name))
    assert [sum(trace.y) / 2 for trace in figure.data] == pytest.approx([1, 1])
    assert "<b>" not in figure.layout.xaxis.title.text


def test_levels_are_bars(cohort):
    figure = distribution(one_column(cohort, "ward"))
    assert figure.layout.xaxis.ticktext == ("x", "y")
    assert list(figure.data[0].y) == pytest.approx([2 / 3, 1 / 3])

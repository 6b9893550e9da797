import numpy as np
import pandas as pd
import pytest

from wardlight.core.intake.read import read_table

RANDOM = np.random.default_rng(0)
PRESSURES = RANDOM.normal(125, 20, 200).round()
MARKER = RANDOM.lognormal(2.5, 0.9, 200).round()


def read(**columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), "cohort.csv")


@pytest.mark.parametrize("results", [PRESSURES, MARKER, MARKER * 3, np.arange(200) % 5])
@pytest.mark.parametrize(
    "family", [range(-99, -94), [-7, -8, -9], range(996, 1000), [-77, -88, -99], [9998, 9999]]
)
def test_a_family_of_codes_is_missing(results, family):
    table = read(x=[*results, *list(family) * 3])
    assert table.values["x"].dropna().tolist() == list(results)
    assert set(table.column("x").missing_codes) == set(map(str, family))


@pytest.mark.parametrize(
    "results",
    [
        [92, 93, 97, 98, 99, 99, 98],
        [-9, -8, -7, -5, -2, 0, 1, 4],
        [-5, -4, -3, -2, *[-1] * 9, 0, 1, 2, 3, 4],
        range(900, 1000),
    ],
)
def test_results_that_only_look_like_a_family_are_left_alone(results):
    column = read(x=list(results)).column("x")
    assert column.missing_codes == column.likely_codes == ()


def test_an_analysers_ceiling_is_a_result_unless_it_is_the_files_code():
    capped, coded = [*MARKER, *[999] * 8], [*PRESSURES, *[999] * 8]
    table = read(troponin=capped)
    assert table.values["troponin"].tolist() == capped
    assert table.counted_codes(table.column("troponin")) == "999 (8 cells)"
    assert read(troponin=capped, x=coded).column("troponin").missing == 8
    assert read(los=capped).column("los").missing == 8


@pytest.mark.parametrize(
    "score", [[0] * 30 + [26, 37, 44, 61, 89, 100] * 12, [0] * 200 + list(range(30, 100))]
)
def test_the_commonest_value_of_a_score_is_no_code(score):
    assert read(score=score).column("score").likely_codes == ()

"""What each column measures, and what follows for its values, on simulated and real cohorts."""

import numpy as np
import pandas as pd
import pytest

from tests.wards import as_csv
from wardlight.api.reading import reading_from, reading_options
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.cohort import build_cohort
from wardlight.core.intake.measurements import measurements
from wardlight.core.intake.new_patients import cohort_schema, read_patients
from wardlight.core.intake.read import read_table
from wardlight.core.intake.screening import changed_cells
from wardlight.core.intake.table_one import FINDING, table_one

ROWS = 300


def normal(mean, deviation, places=1):
    return np.random.default_rng(0).normal(mean, deviation, ROWS).round(places)


def skewed(median, spread, places=1):
    return (median * np.exp(normal(0, spread, 6))).round(places)


def after(first, rest):
    return [*first, *rest[len(first) :]]


def read(columns, **options):
    frame = pd.DataFrame(columns).assign(died=np.arange(ROWS) % 3 // 2)
    return read_table(as_csv(frame), "simulated.csv", reading_from(options))


def test_impossible_values_and_codes_are_missing_and_listed():
    table = read({"DBP": after([1000], normal(75, 10)), "age": after([61, 300, -4], normal(60, 9))})
    assert table.values.isna().sum().tolist() == [1, 2, 0]
    listed = changed_cells(table)[["Column", "Row", "The file says"]].to_numpy().tolist()
    assert listed == [["DBP", 1, "1000.0"], ["age", 2, "300.0"], ["age", 3, "-4.0"]]
    cohort = build_cohort(table, CohortChoices("died"))
    said = " ".join(note.text for note in cohort.notes)
    assert "DBP (1 value; possible: 0 to 300 mmHg)" in said
    assert "1000" not in said
    assert table_one(cohort)[FINDING].tolist()[1:] == ["DBP (mmHg)", "age (years)"]


@pytest.mark.parametrize("strays", [12, 140, 200])
def test_temperatures_in_both_units_come_into_the_commoner(strays):
    celsius = normal(37.2, 0.8)
    fahrenheit = (celsius * 1.8 + 32).round(1)
    table = read({"BT": after(fahrenheit[:strays], celsius)})
    expected = fahrenheit if strays > ROWS / 2 else celsius
    assert table.values["BT"].tolist() == pytest.approx(expected, abs=0.06)
    assert table.column("BT").count_of("converted") == min(strays, ROWS - strays)


def test_a_temperature_coded_99_is_not_taken_for_fahrenheit():
    table = read({"temp": after([99] * 9 + [101.3], normal(37.2, 0.8))})
    assert table.values["temp"][:10].fillna(0).tolist() == [0] * 9 + [38.5]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", normal(0, 1, 3)),
        ("CRP (mg/L)", (skewed(1, 1, 3) - 1.6) / 2),
        ("spo2", np.linspace(0, 1, ROWS) ** 0.1),
        ("age", normal(20_000, 2000, 0)),  # in days
        ("age", skewed(30, 0.8, 0)),  # in months
        ("RR", normal(800, 100, 0)),  # an interval
        ("RR", normal(130, 15, 0)),  # a blood pressure
        ("BT", skewed(4, 0.4)),  # a bleeding time
        ("HR", skewed(1.2, 0.3, 2)),
        ("ca", np.arange(ROWS) % 4),  # a count of vessels
        ("cholesterol", np.arange(ROWS) % 5),  # a grade
        ("weight", skewed(90, 1.2)),  # of a survey
    ],
)
def test_a_column_that_is_something_else_keeps_its_values_and_gets_no_unit(name, values):
    table = read({name: values})
    assert table.values[name].tolist() == pytest.approx(values)
    assert table.column(name).measure.unit is None


def test_a_unit_is_shown_only_if_no_other_fits():
    found = measurements(read({"crp": skewed(5, 0.6), "CRP day 2": skewed(15, 1.3)}))
    assert found["unit"].tolist() == ["mg/L or mg/dL", "mg/L", ""]


def test_a_unit_in_a_cell_is_converted():
    table = read(
        {
            "creatinine": after(["1.5 mg/dL", "90 umol/l", "3 kg"], skewed(80, 0.3, 0)),
            "crp": after(["5 mg/dL", "<0.5 mg/dL", "9"], skewed(40, 1)),
            "x": after(["100.4 F", "38 °C", "37"], normal(37, 0.5)),
        },
        measure=["x=temperature"],
    )
    first = table.values[:3].fillna(0).to_numpy().T[:3].ravel()
    assert first.tolist() == pytest.approx([132.6, 90, 0, 50, 5, 9, 38, 38, 37])


def test_a_zero_that_could_be_real_is_missing_only_where_the_file_uses_it_as_a_code():
    pressure = {"MAP": after([0] * 20, normal(85, 9))}
    assert read(pressure).column("MAP").missing == 0
    tests = {"sodium": after([0] * 9, normal(139, 3)), "INR": after([0] * 9, skewed(1.1, 0.1, 2))}
    assert read(pressure | tests).column("MAP").missing == 20
    assert read(pressure | tests, range=["MAP=0..200"]).column("MAP").missing == 0


def test_the_user_corrects_any_column_and_the_options_can_be_printed():
    columns = dict.fromkeys(("age", "x", "y"), after([300], normal(60, 9)))
    options = {"measure": ["age=none", "x=age:years"], "range": ["y=-0.5..200"]}
    table = read(columns, **options)
    assert table.values.iloc[0].isna().tolist() == [False, True, True, False]
    assert (
        reading_from({key: reading_options(table.options)[key] for key in options}) == table.options
    )


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("measure", "x=sodum", "Did you mean sodium"),
        ("measure", "x=sodium:kg", "Use mmol/L or mEq/L"),
        ("measure", "x=potassium", "Too many values of x are impossible"),
        ("measure", "word=age", "does not hold numbers"),
        ("measure", "age", "needs a column"),
        ("range", "x=9..1", "ends below its start"),
        ("range", "x=1-9", "LOW..HIGH"),
        ("range", "x=nan..9", "LOW..HIGH"),
        ("range", "word=1..9", "does not hold numbers"),
    ],
)
def test_a_wrong_correction_is_refused(option, text, message):
    with pytest.raises(WardlightError, match=message):
        read({"x": normal(140, 3), "word": ["a", "b"] * (ROWS // 2)}, **{option: [text]})


def test_a_later_file_is_held_to_the_cohorts_units_and_ranges():
    columns = {"temp": normal(37, 0.6), "creatinine": skewed(80, 0.3), "x": normal(50, 5)}
    schema = cohort_schema(build_cohort(read(columns, range=["x=0..99"]), CohortChoices("died")))
    ward = read_patients(b"temp,creatinine,x\n104,2 mg/dL,100\n370,80,99\n", "ward.csv", schema)
    np.testing.assert_allclose(ward.X, [[40, 176.8, np.nan], [np.nan, 80, 99]])
    assert ward.impossible.tolist() == [[False, False, True], [True, False, False]]
    np.testing.assert_allclose(ward.unscreened, [[104, 176.8, 100], [370, 80, 99]])


@pytest.mark.slow
def test_no_real_extreme_is_lost(cohorts):
    """All that goes is codes, a temperature of 50 °C, and red cells of over 15 million a µL."""
    lost, recognised = {}, 0
    for path in cohorts.iterdir():
        if path.suffix in (".csv", ".data", ".xls", ".xlsx"):
            for column in read_table(path.read_bytes(), path.name).columns:
                recognised += bool(column.measure.units)
                for cell in column.odd_cells:
                    if cell.reason in ("impossible", "converted"):
                        value = float(cell.text.replace(",", "."))
                        lost.setdefault((path.name[:10], column.measure.name), set()).add(value)
    assert recognised > 170
    assert lost.pop(("montefiore", "temperature")) - {0, -17.78} == {50}
    assert lost.pop(("time_serie", "platelets")) == {-1}
    assert min(lost.pop(("time_serie", "red_cells"))) > 15
    assert len(lost) == 18
    assert all(file == "montefiore" and values == {0} for (file, _), values in lost.items())

"""Codes with labels, in a cohort and in the files that follow it."""

import pytest

from tests.core.intake.reading.files import package_file, read, read_as_later, values
from wardlight.core.intake.schema import reading_schema

SMOKER = {1: "no", 2: "yes"}
GRADES = {1: "0", 2: "1", 3: "few", 4: "many", 5: "all"}
DOSES = {1: "5 mg", 2: "10 mg"}
COMA = {3: "deep coma", 15: "alert"}


@pytest.fixture
def file(tmp_path):
    def make(cells, labels=None, form="sav", **details):
        if labels is None:
            return "n,x\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))
        columns = {"n": range(len(cells)), "x": cells}
        return package_file(tmp_path, form, columns, variable_value_labels={"x": labels}, **details)

    return make


@pytest.mark.parametrize(
    ("cells", "labels", "right"),
    [
        ([3, 9, 12, 13, 15], COMA, [3, 9, 12, 13, 15]),
        ([3, 14, 15], COMA, [3, 14, 15]),
        ([1, 2, 3, 4, 5], {1: "never", 3: "at times", 5: "always"}, [1, 2, 3, 4, 5]),
        ([0, 20, 45, 70, 100], {0: "none", 100: "worst"}, [0, 20, 45, 70, 100]),
        ([-5, 0, 1, 2, 4], {-5: "unrousable", 4: "combative"}, [-5, 0, 1, 2, 4]),
        ([0, 180, 210, 250], {0: "nicht gemessen"}, [None, 180, 210, 250]),
        ([-1, 0, 3, 4, 99], {-1: "entfällt", 99: "verweigert"}, [None, 0, 3, 4, None]),
        ([1, 2, 3, 9], SMOKER | {9: "unknown"}, ["no", "yes", "3", "unknown"]),
        ([1, 2, 1, 2], {2: "yes"}, [1, 2, 1, 2]),
        ([1, 2, 3], {1: "0", 2: "5", 3: "10"}, [0, 5, 10]),
    ],
)
@pytest.mark.slow
def test_a_scale_stays_a_number_and_categories_take_their_labels(file, cells, labels, right):
    assert values(read(file(cells, labels))) == right


@pytest.mark.parametrize(
    ("cohort", "ward", "right"),
    [
        (([1, 2], SMOKER), ([1],), ["no"]),
        ((["no", "yes"],), ([1, 1, 2],), ["1", "1", "2"]),
        (([0, 1],), ([1, 1], {1: "absent", 2: "present"}), [0, 0]),
        (([0, 1],), ([1, 1], {1: "never", 2: "ever"}), [None, None]),
        (([0, 1],), (["negative", "positive"],), [0, 1]),
        (([1, 2], SMOKER, "dta"), (["2.0", "1.0", "No", ""],), ["yes", "no", "no", None]),
        (([1, 2], SMOKER), ([0, 1], {0: "no", 1: "yes"}), ["no", "yes"]),
        (([1, 2], SMOKER), ([0, 1],), ["0", "1"]),
        (([1, 2], SMOKER), ([0, 1, 2],), ["0", "no", "yes"]),
        ((["a", "b"], {"a": "ward", "b": "unit"}), (["b"],), ["unit"]),
        (([1, 2, 3, 4, 5], GRADES), ([2, 1],), ["1", "0"]),
        (([1, 2, 3, 4, 5], GRADES), ([0, 1],), ["0", "1"]),
        (([1, 2], DOSES), ([2, 1], DOSES), [10, 5]),
        (([1, 2], DOSES), (["10 mg", 2],), [10, 2]),
        (([3, 7, 9, 12, 15], COMA), ([3, 15], COMA), [3, 15]),
        (([3, 7, 9, 12, 15], COMA), (["Deep coma", 14],), [3, 14]),
        (([3, 7, 9, 15],), ([3, 15, 14], COMA), [3, 15, 14]),
        (([3, 7, 9, 15],), ([3, 99], COMA | {99: "sediert"}), [3, None]),
        (([1, 2],), ([1, 2], SMOKER), [1, 2]),
        (([0, 1],), ([1, 2], SMOKER), [0, 1]),
        (([0, 1],), ([0, 1], {0: "female", 1: "male"}), [0, 1]),
        ((["no", "yes"],), ([1, 2], SMOKER), ["no", "yes"]),
        (([4, 5, 6, 99], {99: "refused"}), ([99, 5],), [None, 5]),
    ],
)
@pytest.mark.slow
def test_a_later_file_is_read_as_its_cohort_was(file, cohort, ward, right):
    assert values(read_as_later(read(file(*cohort)), file(*ward))) == right


def test_codes_that_were_declared_missing_are_remembered(file):
    cohort = read(file([61, 70, 0], {}, missing_ranges={"x": [0]}))
    assert values(read_as_later(cohort, file([0, 55]))) == [None, 55]


def test_the_reading_of_codes_is_told(file):
    ward = read_as_later(read(file([1, 2], SMOKER)), file([1, 2]))
    assert ward.layout.remarks == ("Codes were read as in the cohort: x (1 = no, 2 = yes).",)


def test_only_the_labels_of_remembered_categories_are_kept(file):
    table = read(file([1, 2], {1: "Ada", 2: "Bo", 3: "Cy"}))
    assert "Cy" not in repr(reading_schema(table, ["x"]))
    assert "Ada" not in repr(reading_schema(table, [], identifiers=["x"]))

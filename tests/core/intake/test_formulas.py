"""The language of derived columns, on single rows."""

import math
import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.intake.cohorts import as_file, simulated_patients
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import DerivedColumn
from wardlight.core.intake.formulas.columns import resolved, with_derived
from wardlight.core.intake.formulas.operations import FUNCTIONS
from wardlight.core.intake.formulas.ready import offers, parse_derived
from wardlight.core.intake.read import read_table

BLANK = math.nan


def table_of(source):
    return read_table(as_file(source), "test.csv")


TABLE = table_of("""a,b,a-b,Odd name,CA19-9,T [x],sex,icu,born,seen,trop
1.65,1.1,7,10,1,5,F,Yes,2000-02-29,2021-02-28 12:00,<14
0,0,7,20,2,6,M,No,1950-06-01,2020-06-01 00:00,14
,2,7,30,3,7,,,,2020-06-02 00:00,20
""")


def worked_out(formula, table=TABLE):
    derived = resolved(table, [DerivedColumn("new", formula)])
    assert resolved(table, derived) == derived
    return with_derived(table, derived).values["new"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-b ^ 2 + 2 × 3", [4.79, 6, 2]),
        ("a / b", [1.5, BLANK, BLANK]),
        ("1 / b", [1 / 1.1, BLANK, 0.5]),
        ("a / b >= 1.5", [1, BLANK, BLANK]),
        ("a ** 0", [1, 1, BLANK]),
        ("log(b)", [math.log(1.1), BLANK, math.log(2)]),
        ("exp(1000 * b)", [BLANK, 1, BLANK]),
        ("round(a, 1) + round(2.5)", [4.7, 3, BLANK]),
        ("max(a, b, 1)", [1.65, 1, BLANK]),
        ("odd NAME / CA19-9 + `T [x]`", [15, 16, 17]),
        ("[a-b] - [a]-[b]", [4.25, 7, BLANK]),
        ("1 < b <= 1.1", [1, 0, 0]),
        ('sex = "f"', [1, 0, BLANK]),
        ("sex not in ('F', 'X')", [0, 1, BLANK]),
        ("icu + (icu = 1) + (NOT icu)", [2, 1, BLANK]),
        ("a > 1 | b > 1", [1, 0, 1]),
        ("if(a > 1, b, 9)", [1.1, 9, BLANK]),
        ("b if (a > 1) else 2", [1.1, 2, 2]),
        ('if(missing(a), 0, if(a = 0, "", a))', [1.65, BLANK, 0]),
        ("(seen - '2020-06-01') * 24", [272.5 * 24, 0, 24]),
        ("years(born, seen)", [20, 70, BLANK]),
        ("years(seen, born)", [BLANK] * 3),
        ("seen <= '2021-02-28' and seen + 1 > '2020-06-02'", [1, 0, 1]),
        ("trop >= 14", [0, 1, 1]),
        ("14 > trop", [1, 0, 0]),
        ("trop > 10", [BLANK, 1, 1]),
        ("trop = 10", [BLANK, 0, 0]),
        ("trop < 20", [1, 1, 0]),
    ],
)
def test_values(formula, expected):
    np.testing.assert_allclose(worked_out(formula), expected)


def test_a_choice_between_texts_is_a_category():
    found = worked_out('if(b > 1.5, "high", if(b > 1, sex, ""))')
    assert found.astype(object).fillna("").tolist() == ["F", "", "high"]


@pytest.mark.parametrize(
    ("formula", "peer"),
    [("p or q", operator.or_), ("p and q", operator.and_), ("not p or q", lambda p, q: ~p | q)],
)
def test_blanks_follow_kleenes_logic(formula, peer):
    pairs = pd.MultiIndex.from_product([[1, 0, None]] * 2, names=["p", "q"]).to_frame(index=False)
    expected = peer(*(pairs[name].astype("boolean") for name in "pq")).astype(float)
    np.testing.assert_array_equal(worked_out(formula, table_of(pairs.assign(r=5))), expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a-b", "both a column and a calculation"),
        ("odd_nam", "Did you mean Odd name"),
        ("sex * 2", "holds categories"),
        ("b or icu", "other values than 1 and 0"),
        ("seen * 2", "is a date"),
        ('"Odd name" / a', r"write \[Odd name\]"),
        ("a = ''", "missing"),
        ("log(a, 2)", "takes 1 value"),
        ("1,5 * a", "cannot be read"),
        ("1 + 1", "at least one column"),
        ("new + 1", "no column named"),
        ("print(a)", "no function"),
        ("a.real", "no meaning"),
        ("a + " * 1001 + "a", "4,000 characters"),
        ("-" * 3000 + "a", "cannot be read|100 steps"),
        ("(" * 1500 + "a" + ")" * 1500, "cannot be read"),
        ("(0 < " * 30 + "a" + " < 1)" * 30, "2,000 parts"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(formula, message):
    with pytest.raises(WardlightError, match=message):
        worked_out(formula)


ATOMS = st.sampled_from(["a", "b", "sex", "icu", "born", "trop", "0", "1e300", '"F"', '""'])
SIGNS = st.sampled_from(
    [
        "+",
        "-",
        "*",
        "/",
        "**",
        "=",
        "!=",
        "<",
        ">=",
        "and",
        "or",
        "in",
        "if",
        "else",
        ",",
        "not",
        "(",
        ")",
        "[",
        "`",
    ]
)
FORMULAS = st.recursive(
    ATOMS,
    lambda parts: (
        st.builds("({} {} {})".format, parts, SIGNS, parts)
        | st.builds(
            "{}({})".format,
            st.sampled_from(list(FUNCTIONS)),
            st.lists(parts, max_size=3).map(", ".join),
        )
    ),
    max_leaves=5,
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(FORMULAS | st.text(max_size=12))
def test_any_text_gives_a_column_or_a_plain_refusal(formula):
    try:
        column = worked_out(formula)
    except WardlightError:
        return
    assert len(column) == 3
    assert column.dtype.kind != "f" or not np.isinf(column).any()


RANDOM = np.random.default_rng(0)
KG, CM = RANDOM.normal(75, 9, 60), RANDOM.normal(170, 8, 60)
NEUTROPHILS, LYMPHOCYTES = RANDOM.uniform(3, 9, 60), RANDOM.uniform(0.8, 2, 60)
PULSE, SYSTOLIC, DIASTOLIC = (RANDOM.normal(mean, 8, 60) for mean in (85, 125, 70))


@pytest.mark.parametrize(
    ("key", "columns", "expected"),
    [
        ("bmi", {"Weight": KG, "Height": CM / 100}, KG / CM**2 * 1e4),
        ("BMI", {"Weight (lb)": KG / 0.45359237, "Height (in)": CM / 2.54}, KG / CM**2 * 1e4),
        ("shock index", {"HR": PULSE, "SBP (kPa)": SYSTOLIC * 0.133322}, PULSE / SYSTOLIC),
        ("map", {"SBP": SYSTOLIC, "DBP": DIASTOLIC}, DIASTOLIC + (SYSTOLIC - DIASTOLIC) / 3),
        (
            "nlr",
            {"Neutrophils": NEUTROPHILS * 1000, "Lymphocytes": LYMPHOCYTES, "Lymphocytes (%)": 20},
            NEUTROPHILS / LYMPHOCYTES,
        ),
        ("age", {"DOB": "1950-06-02", "Admitted": "2020-06-01", "Discharged": "2020-07-01"}, 69),
    ],
)
def test_ready_columns_are_right_in_any_unit(key, columns, expected):
    table = table_of(simulated_patients(**columns))
    formula = parse_derived(table, key).formula
    assert [each.formula for each in offers(table).values()] == [formula]
    np.testing.assert_allclose(worked_out(formula, table), expected, rtol=1e-5)


def test_a_ready_column_is_not_guessed():
    mixed = {"Neutrophils": NEUTROPHILS, "Lymphocytes (%)": LYMPHOCYTES * 10}
    with pytest.raises(WardlightError, match="both as counts"):
        parse_derived(table_of(simulated_patients(**mixed)), "nlr")
    dates = {"DOB": "1950-06-02", "Admitted": "2020-06-01", "Onset": "2020-05-01"}
    with pytest.raises(WardlightError, match="Write the one that you mean"):
        parse_derived(table_of(simulated_patients(**dates)), "age")

import csv
import io
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.intake.reading.files import read, values
from wardlight.core.errors import WardlightError

SEPARATORS = [",", ";", "\t", "|", " "]


def ward(count=6):
    header = ["note", "id", "age", "site", "crp", "plan"]
    return [header, *(["ok", f"P{n}", f"{50 + n}", "arm", f"{n}.5", "home"] for n in range(count))]


def joined(rows, separator):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("marks", [('"dizzy', 'wound2"'), ('"', '"'), ('"', '2"')])
def test_two_stray_marks_anywhere_are_refused_with_their_line(separator, marks):
    places = [(row, column) for row in (2, 3, 6) for column in (0, 3, 5)]
    for pair in combinations(places, 2):
        if pair[0][0] == pair[1][0] and (pair[0][1], pair[1][1]) == (0, 5):
            continue  # a line that is quoted whole
        rows = ward(20)
        for (row, column), mark in zip(pair, marks, strict=True):
            rows[row][column] = mark
        with pytest.raises(WardlightError, match=f"Line {pair[0][0] + 1} opens"):
            read(joined(rows, separator))


@pytest.mark.parametrize(
    "text",
    [
        'id,note,age\nP1,",61\nP2,",70\n',
        'crp\n5\n"\n"\n7\n',
        'id,age,note,crp\nP0,50,ok\nP1,61,"dizzy\nP2,70,cut 2",4\nP3,55,ok,9\n',
        'id,age,note\nP0,50,ok\nP1,61,"\n\nP2,,"\n',
    ],
    ids=["nobody else", "one column", "ragged rows", "blanks"],
)
def test_stray_marks_in_awkward_files(text):
    with pytest.raises(WardlightError, match="opens a quotation"):
        read(text)


def test_marks_far_down_a_cohort():
    rows = ward(500)
    rows[400][3] = rows[401][3] = '"'
    with pytest.raises(WardlightError, match=r"Line 401 .* line 402"):
        read(joined(rows, ","))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.sampled_from(SEPARATORS[:4]),
    st.sampled_from([0, 3, 5]),
    st.lists(
        st.lists(
            st.sampled_from(["fever", ", cough", "; rash", "\n", ' 2"', "\tsore"]), max_size=20
        ),
        min_size=6,
        max_size=6,
    ),
)
def test_real_notes_that_span_lines_are_read(separator, column, notes):
    rows = ward()
    for row, words in zip(rows[1:], notes, strict=True):
        row[column] = "seen " + "".join(words)
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    table = read(text.getvalue(), separator=separator)
    assert values(table, "age") == list(range(50, 56))


@pytest.mark.parametrize(
    "text",
    [
        'id,age,note\n1,61,"fever\ncough, cold, rash"\n2,70,ok\n',
        'id,age,"CRP\n(mg/L)"\n1,61,5\n2,70,6\n',
        'name,age,sex,crp\n"Li, Wei",61,F\nBo,70,M,3.5\n',
        '"Ward 4, east, 2024"\nid,age,crp\n1,61,5\n2,70,6\n',
        'id,age,note\n1,61,cut 2"\n2,70,cut 3"\n',
    ],
)
def test_honest_marks_pass(text):
    assert values(read(text), "age") == [61, 70]


def test_a_note_that_looks_like_rows_is_kept_whole_on_request():
    note = "BP 120, 80, 70\nBP 110, 70, 65"
    text = f'id,age,note\nP0,50,ok\nP1,61,"{note}"\nP2,70,ok\n'
    with pytest.raises(WardlightError, match="Line 3 opens") as asked:
        read(text)
    assert asked.value.answers[0].options.trust_quotes
    table = read(text, trust_quotes=True)
    assert (values(table, "age"), table.cells["note"][1]) == ([50, 61, 70], note)
    with pytest.raises(WardlightError, match="not closed"):
        read(text.replace('65"', "65"), trust_quotes=True)

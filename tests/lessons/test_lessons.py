"""What holds for every lesson, so that a new one is tested by being added."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lessons.answers import answer
from wardlight.lessons import all_lessons, lessons_of
from wardlight.lessons.parts.cohorts import is_at_hand
from wardlight.lessons.parts.lesson import TRACKS
from wardlight.lessons.parts.worksheet import worksheet

LESSONS = all_lessons()
QUICK = [name for name, lesson in LESSONS.items() if not lesson.stand_in]


def any_values(lesson):
    options = {control.key: st.sampled_from(list(control.options)) for control in lesson.controls}
    return st.fixed_dictionaries(options)


def test_lessons_are_numbered_in_turn_with_defaults_on_offer():
    for lessons in map(lessons_of, TRACKS):
        assert [lesson.number for lesson in lessons.values()] == list(range(1, len(lessons) + 1))
    for lesson in LESSONS.values():
        assert all(control.default in control.options for control in lesson.controls)
        assert "lesson" not in lesson.values_from({})


@pytest.mark.parametrize("name", QUICK)
@settings(max_examples=12)
@given(data=st.data())
@pytest.mark.slow
def test_any_settings_give_an_answer(name, data):
    result = answer(name, **data.draw(any_values(LESSONS[name])))
    words = " ".join([result.sentence, *(readout.text for readout in result.readouts.values())])
    assert not re.search(r"\b(nan|inf)\b", words)
    assert all(view.figures for view in result.views)


@given(data=st.data(), lesson=st.sampled_from(list(LESSONS.values())))
def test_a_link_carries_every_setting_in_view(data, lesson):
    values = data.draw(any_values(lesson))
    back = lesson.values_from(lesson.link_for(values))
    assert all(back[control.key] == values[control.key] for control in lesson.shown(values))


@pytest.mark.parametrize("track", TRACKS)
def test_a_worksheet_sets_the_tasks_of_its_own_track(track):
    sheet = html.unescape(worksheet(track).decode())
    for lesson in LESSONS.values():
        assert (lesson.try_this in sheet) == (lesson.track == track)


def test_a_mangled_link_keeps_what_is_sound():
    values = LESSONS["boosting"].values_from({"method": "bag", "trees": "1e99", "other": "1"})
    assert values == {"method": "bag", "trees": 100, "mislabelled": 0.1}


def test_a_public_cohort_is_at_hand_only_if_no_download_is_needed(monkeypatch, tmp_path):
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path)
    monkeypatch.delenv("WARDLIGHT_DATA", raising=False)
    assert is_at_hand("diabetes")
    assert not is_at_hand("parkinsons")
    (tmp_path / "parkinsons_updrs.data").write_text("a damaged copy")
    assert not is_at_hand("parkinsons")
    monkeypatch.setenv("WARDLIGHT_DATA", str(tmp_path))
    assert is_at_hand("parkinsons")

"""The way through the lessons, and the reruns with a stand-in download that never connects."""

import pytest
from streamlit.testing.v1 import AppTest

from wardlight.core.errors import WardlightError
from wardlight.data.downloads import Download
from wardlight.lessons import lessons_of
from wardlight.lessons.parts.cohorts import example
from wardlight.pages.shared.jobs import wait_for


def learn_page():
    from wardlight.pages.learn.page import show

    show()


@pytest.fixture
def app(monkeypatch):
    """The page with no lesson worked out."""
    monkeypatch.setattr("wardlight.pages.learn.page._answer", lambda *_: None)
    return AppTest.from_function(learn_page, default_timeout=90)


@pytest.mark.slow
def test_next_walks_the_clinical_track_and_previous_keeps_the_settings(app):
    app.run()
    assert app.radio(key="track").value == "clinical"
    assert app.button(key="lesson_previous").disabled
    app.select_slider(key="threshold_beds").set_value(10).run()
    for name in list(lessons_of("clinical"))[1:]:
        app.button(key="lesson_next").click().run()
        assert app.selectbox(key="lesson").value == name
    assert app.button(key="lesson_next").disabled
    app.radio(key="track").set_value("methods").run()
    assert app.selectbox(key="lesson").value == "spread"
    app.radio(key="track").set_value("clinical").run()
    app.button(key="lesson_next").click().run()
    app.button(key="lesson_previous").click().run()
    assert app.select_slider(key="threshold_beds").value == 10


@pytest.mark.parametrize(
    ("name", "track", "key", "value"),
    [
        ("boosting", "methods", "trees", 1),
        ("relief", "methods", "neighbours", 59),
        ("small_samples", "clinical", "patients", 1280),
    ],
)
@pytest.mark.slow
def test_a_link_opens_its_lesson_in_whichever_track_holds_it(app, name, track, key, value):
    app.query_params.update({"lesson": name, key: str(value)})
    app.run()
    assert app.radio(key="track").value == track
    assert app.select_slider(key=f"{name}_{key}").value == value


@pytest.fixture
def fetches(monkeypatch, tmp_path):
    asked = []

    def refuse(download):
        asked.append(download.file_name)
        raise WardlightError("It could not be downloaded")

    monkeypatch.setattr(Download, "_fetch", refuse)
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path)
    monkeypatch.delenv("WARDLIGHT_DATA", raising=False)
    example.cache_clear()
    return asked


@pytest.mark.slow
def test_a_link_downloads_nothing_and_a_failed_click_leaves_the_stand_in(fetches, monkeypatch):
    monkeypatch.setattr(
        "wardlight.pages.learn.page.wait_for",
        lambda job, label, **_: wait_for(job, label, None, 60),
    )
    app = AppTest.from_function(learn_page, default_timeout=90)
    app.query_params.update(lesson="updrs", cohort="parkinsons")
    app.run()
    assert not fetches
    assert "Diabetes progression" in app.warning[0].value

    app.button(key="lesson_download").click().run()
    assert fetches == ["parkinsons_updrs.data"]
    assert app.error[0].value == "It could not be downloaded"
    assert "Diabetes progression" in app.caption[-1].value
    assert len(app.metric) == 4

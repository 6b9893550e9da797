"""The reruns with no public cohort at hand. The download is a stand-in that never connects."""

import pytest
from streamlit.testing.v1 import AppTest

from wardlight.core.errors import WardlightError
from wardlight.data.downloads import Download
from wardlight.lessons.parts.cohorts import example
from wardlight.pages.shared.jobs import wait_for


def learn_page():
    from wardlight.pages.learn.page import show

    show()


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

import gc
from types import SimpleNamespace

import pytest

from wardlight.pages.server import reload

TAB, OTHER_TAB = (f"streamlit, token, wardlight-tab{f'-{n}' * 8}" for n in (1, 2))


@pytest.fixture
def connect(monkeypatch):
    """Starts a session, and gives its work and its state."""

    def connect(tab=TAB, user=None, **headers):
        session = SimpleNamespace(
            context=SimpleNamespace(headers={"Sec-WebSocket-Protocol": tab, **headers}),
            user=SimpleNamespace(to_dict=lambda: user or {}),
            session_state={},
        )
        monkeypatch.setattr(reload, "st", session)
        return reload.kept_across_reloads(object), session.session_state

    return connect


@pytest.mark.parametrize(
    ("owner", "other"),
    [
        ({}, {"tab": OTHER_TAB}),
        ({"user": {"sub": "ann"}}, {"user": {"sub": "bob"}}),
        ({"user": {"sub": "ann"}}, {}),
        ({"Authorization": "Basic YW5uOng="}, {"Authorization": "Basic Ym9iOng="}),
    ],
)
def test_work_goes_only_to_the_same_user_in_the_same_tab(connect, owner, other):
    work, _session = connect(**owner)
    assert connect(**other)[0] is not work
    assert connect(**owner)[0] is work


def test_connections_that_name_no_tab_share_nothing(connect):
    work, _session = connect("streamlit, token")
    assert connect("streamlit, token")[0] is not work


def test_work_goes_with_its_last_session(connect):
    work, session = connect()
    session.clear()
    gc.collect()
    assert connect()[0] is not work

"""What the server does besides drawing pages: get ready early, and forget visitors who left."""

import asyncio
import gc
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.state import SessionState

from wardlight.core.errors import log_without_data
from wardlight.core.process import numerical_settings
from wardlight.pages.server.address import announce
from wardlight.pages.server.failures import keep_messages_out_of_streamlits_log

SECONDS_BETWEEN_SWEEPS = 15


@cache
def first_page_imports() -> Future[None]:
    """They take about as long as the browser takes to load, so the two overlap."""

    def load() -> None:
        # The libraries never become garbage, and walking them would delay the first results.
        gc.disable()
        try:
            numerical_settings.__enter__()  # for good, since the server owns its process
            import_module("wardlight.pages.model.page")
            import_module("wardlight.pages.shared.state").opening_analysis()
            gc.freeze()
        finally:
            gc.enable()

    # Whole before any page is drawn, since Plotly would use a half-imported pandas.
    import_module("pandas")
    return ThreadPoolExecutor(1).submit(load)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    keep_messages_out_of_streamlits_log()
    # Otherwise an upload over 1 MB passes through a temporary file, and Streamlit has no option.
    MultiPartParser.spool_max_size = sys.maxsize
    announce()
    first_page_imports()
    chores = asyncio.create_task(_do_chores())
    yield
    chores.cancel()


async def _do_chores() -> None:
    sessions: dict[str, Any] = {}
    await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
    with _going_on_after_errors():
        # In a process of its own, since compiling would hold the interpreter for many seconds.
        subprocess.Popen(
            [sys.executable, "-m", "wardlight.core.warm_up"], cwd=Path(__file__).parents[2]
        )
    while True:
        with _going_on_after_errors():
            _forget_departed_visitors(sessions)
            gc.collect()
        await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)


@contextmanager
def _going_on_after_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log_without_data(error)


def _forget_departed_visitors(sessions: dict[str, Any]) -> None:
    """`sessions` are those of the sweep before, since Streamlit may drop one without closing it."""
    server: Any = runtime.get_instance()
    # Streamlit drops expired sessions only when another visitor leaves, and has no public way to.
    expired = server._session_mgr._session_storage._cache.expire()
    present = {each.session.id: each.session for each in server._session_mgr.list_sessions()}
    sessions |= present | {key: each.session for key, each in expired}
    for key in sessions.keys() - present.keys():
        with _going_on_after_errors():
            _forget(sessions.pop(key))
    # A download that was still being made is filed under its visitor after they have gone.
    files = server.media_file_mgr
    for key in set(files._files_by_session_and_coord) - present.keys():
        files.clear_session_refs(key)
    # Closing a session only marks its downloads. A second pass deletes them.
    files.remove_orphaned_files()


def _forget(session: Any) -> None:
    # Emptied, since Streamlit keeps hold of the last session that it served.
    session._session_state = SessionState()
    session._fragment_storage.clear()
    # A visitor who came during start-up was frozen along with the libraries.
    gc.unfreeze()
    session.shutdown()

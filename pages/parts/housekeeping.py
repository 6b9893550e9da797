"""What the server does besides drawing pages: get ready early, and forget visitors who left."""

import asyncio
import ctypes
import gc
import subprocess
import sys
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.state import SessionState

from pages.parts.failures import keep_messages_out_of_streamlits_log, log_without_data

SECONDS_BETWEEN_SWEEPS = 15


@cache
def first_page_imports() -> Future[None]:
    """They take about as long as the browser takes to load, so the two overlap."""

    def load() -> None:
        # The libraries never become garbage, so collections need not walk them.
        gc.disable()
        try:
            import_module("pages.model")
            import_module("pages.parts.state").opening_cohort()
            gc.freeze()
        finally:
            gc.enable()

    # Whole before any page is drawn, since Plotly would use a half-imported pandas.
    import_module("pandas")
    return ThreadPoolExecutor(1).submit(load)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    keep_messages_out_of_streamlits_log()
    # Otherwise an upload over 1 MB passes through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # A page's thread waits this long for the interpreter whenever a fit is running.
    sys.setswitchinterval(0.001)
    first_page_imports()
    chores = asyncio.create_task(_do_chores())
    yield
    chores.cancel()


async def _do_chores() -> None:
    try:
        await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
        # In a process of its own, since compiling would hold the interpreter for many seconds.
        subprocess.Popen([sys.executable, "-m", "core.warm_up"], cwd=Path(__file__).parents[2])
        while True:
            _forget_departed_visitors()
            await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
    except Exception as error:
        log_without_data(error)


def _forget_departed_visitors() -> None:
    # Streamlit drops expired sessions only when another visitor leaves, and has no public way to.
    sessions: Any = runtime.get_instance()._session_mgr
    for _, departed in sessions._session_storage._cache.expire():
        # Emptied, since Streamlit keeps hold of the last session that it served.
        departed.session.shutdown()
        departed.session._session_state = SessionState()
        departed.session._fragment_storage.clear()
        # A visitor who came during start-up was frozen along with the libraries.
        gc.unfreeze()
    gc.collect()
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    # Where the C library is glibc, it keeps freed memory until asked.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

"""Figures drawn by Kaleido, in a browser that can reach nothing."""

import asyncio
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from choreographer.browsers import Chromium
from kaleido import Kaleido
from kaleido.errors import ChromeNotFoundError

from wardlight.core.errors import WardlightError, log_without_data
from wardlight.core.figures.saving import PAPER, PNG_SCALE

WIDTH = 640
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Pictures:
    svg: bytes
    png: bytes


class _Offline(Chromium):
    """Left to itself, the browser calls its maker for the time, for updates and for accounts."""

    def get_cli(self) -> Sequence[str]:
        return [
            *super().get_cli(),
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]


class _Renderer(Kaleido):
    async def _return_kaleido_tab(self, tab: Any) -> None:
        """Kaleido would load plotly.js again after each figure, which is most of its time."""
        await self.tabs_ready.put(tab)


def has_browser() -> bool:
    path = Chromium.find_browser(skip_local=False)
    return bool(path) and Path(path).is_file()


def pictures_of(figures: Sequence[Mapping[str, Any]]) -> list[Pictures]:
    # On its own thread, since a notebook's thread already has an event loop.
    with _one_at_a_time, ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, _drawn(figures)).result()
        except ChromeNotFoundError:
            raise WardlightError("No Chrome, Chromium or Edge was found to draw them.") from None
        except Exception as error:
            log_without_data(error)
            raise WardlightError("The browser that draws them failed.") from None


async def _drawn(figures: Sequence[Mapping[str, Any]]) -> list[Pictures]:
    # Kaleido takes plotly.js from the installed Plotly, but would fetch MathJax from the web.
    async with _Renderer(mathjax=False, browser_cls=_Offline) as browser:

        async def draw(figure: Mapping[str, Any], form: str, scale: int) -> bytes:
            layout = figure["layout"] | PAPER
            options = {"format": form, "width": WIDTH, "height": layout["height"], "scale": scale}
            return bytes(await browser.calc_fig({**figure, "layout": layout}, options))

        return [
            Pictures(await draw(each, "svg", 1), await draw(each, "png", PNG_SCALE))
            for each in figures
        ]

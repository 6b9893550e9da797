"""Figures as files, on white paper whatever the screen's theme."""

import json
from typing import Any

from wardlight.core.figures.theme import TEMPLATE

PAPER: dict[str, Any] = {
    "template": TEMPLATE,
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "font": {"family": "Arial, Helvetica, sans-serif", "size": 12, "color": "#14202B"},
}
# About 300 dots to the inch, at the size that it has on a screen.
PNG_SCALE = 3

# For the pages and the report alike. The browser draws the file, so nothing is sent anywhere.
_BUTTONS = """
if (!window.chartsSave) {
  window.chartsSave = true;
  const style = document.head.appendChild(document.createElement("style"));
  style.textContent = `
    .js-plotly-plot { position: relative; }
    .save-chart { position: absolute; right: 0; bottom: 0; z-index: 5; opacity: 0; }
    .js-plotly-plot:hover > .save-chart, .save-chart:focus-within { opacity: 1; }
    .save-chart button { font: 11px sans-serif; margin-left: 3px; padding: 3px 6px; cursor: pointer;
      color: #14202B; background: white; border: 1px solid #8A8F98; border-radius: 4px; }
    @media print { .save-chart { display: none; } }`;
  document.addEventListener("pointerover", (event) => {
    const chart = event.target.closest?.(".js-plotly-plot");
    if (!chart || chart.querySelector(".save-chart")) return;
    const buttons = chart.appendChild(document.createElement("div"));
    buttons.className = "save-chart";
    for (const format of ["svg", "png"]) {
      const button = buttons.appendChild(document.createElement("button"));
      button.textContent = format.toUpperCase();
      button.title = `Save this chart as ${format.toUpperCase()}`;
      button.onclick = () => Plotly.downloadImage(
        {data: chart.data, layout: {...chart.layout, ...PAPER}},
        {format, filename: "chart", width: chart.clientWidth, height: chart.clientHeight,
         scale: format === "png" ? SCALE : 1},
      );
    }
  });
}
"""
SAVE_BUTTONS = _BUTTONS.replace("PAPER", json.dumps(PAPER)).replace("SCALE", str(PNG_SCALE))

"""A report as one HTML file, which needs no network and may not use one."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from wardlight.core.figures.saving import SAVE_BUTTONS
from wardlight.core.figures.theme import CONFIG
from wardlight.core.report.content import Report
from wardlight.core.validation.verdict_item import SIGNS, WORDS, overall

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# Figures travel as escaped attributes, so no text of the user's is ever inside a script.
_DRAW = """
for (const box of document.querySelectorAll("[data-figure]")) {
  const {data, layout} = JSON.parse(box.dataset.figure);
  layout.font = {family: "sans-serif", size: 11, color: "#14202B"};
  layout.margin.r = 20;
  Plotly.newPlot(box, data, layout, JSON.parse(document.body.dataset.config));
}
"""
_COPY = """
document.getElementById("copy")?.addEventListener("click", async ({target}) => {
  const command = document.getElementById("command");
  getSelection().selectAllChildren(command);
  await navigator.clipboard.writeText(command.textContent);
  target.textContent = "Copied";
});
"""


def render(report: Report, command: str) -> bytes:
    """`command` is the one that makes the report again."""
    return filled(
        "report.html", report=report, command=command, overall=overall(report.findings)[1]
    )


def filled(template: str, **fields: object) -> bytes:
    """Of a template that extends page.html."""
    # A browser reads every line ending as a line feed before it checks a script's hash.
    scripts = ["\n".join(get_plotlyjs().split("\r\n")), _DRAW + _COPY + SAVE_BUTTONS]
    hashes = [base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts]
    page = TEMPLATES.get_template(template).render(
        **fields,
        scripts=scripts,
        hashes=hashes,
        config=CONFIG,
        signs=SIGNS,
        words=WORDS,
    )
    return page.encode()

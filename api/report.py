"""The report, with the command that makes its numbers again."""

import shlex

from wardlight.api.cohort import cohort_options
from wardlight.api.method import method_options
from wardlight.api.options import words
from wardlight.api.reading import reading_options
from wardlight.core.analysis.analysis import Analysis


def train_command(analysis: Analysis) -> str:
    options = cohort_options(analysis.cohort) | reading_options(analysis.choices.reading)
    options |= method_options(analysis) | {"report": "report.html"}
    return shlex.join(["wardlight", "train", analysis.table.name, *words(options)])


def report_file(analysis: Analysis) -> bytes:
    from wardlight.core.report.render import render  # Plotly is slow to load

    return render(analysis.report().get())

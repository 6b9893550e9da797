"""The report, with the command that makes its numbers again."""

from wardlight.api.cohort import cohort_options
from wardlight.api.method import method_options
from wardlight.api.options import command_line, words
from wardlight.api.reading import reading_options
from wardlight.core.analysis.analysis import Analysis


def train_command(analysis: Analysis) -> str:
    options = cohort_options(analysis.cohort) | reading_options(analysis.choices.reading)
    options["join"] = analysis.files.cohort.joined_names
    name_of = {key: name for name, key in analysis.file_names.items()}
    in_report = {check.key for check in analysis.checks() if check.or_none().get()}
    checks = dict.fromkeys(
        f"{each.name}={name_of[each.column]}" if each.column else each.name
        for each in analysis.work.checks
        if analysis.check(each).key in in_report
    )
    options |= method_options(analysis) | {"check": list(checks), "report": "report.html"}
    return command_line(["wardlight", "train", analysis.table.name, *words(options)])


def report_file(analysis: Analysis) -> bytes:
    from wardlight.core.report.render import render  # Plotly is slow to load

    return render(analysis.report().get(), train_command(analysis))

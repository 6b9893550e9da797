"""Changing the file or the question. Meanwhile, no page shows the cohort before it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.cohort import CohortChoices
from wardlight.core.intake.proposal import proposed_outcome
from wardlight.core.intake.table import NO_OVERRIDES, ReadOptions
from wardlight.data.examples import EXAMPLES
from wardlight.pages.shared.examples import example_source
from wardlight.pages.shared.state import Change, Unread, current, visitor


def open_file(source: Source, options: ReadOptions = NO_OVERRIDES) -> None:
    def change(analysis: Analysis) -> Analysis:
        opened = analysis.with_source(source, CohortChoices(""), options)
        return opened.with_cohort(CohortChoices(proposed_outcome(opened.table)))

    _read(source.name, change, options, partial(open_file, source))


def open_example(key: str) -> None:
    def change(analysis: Analysis) -> Analysis:
        return analysis.with_source(example_source(key), EXAMPLES[key].choices)

    _read(EXAMPLES[key].file.name, change, NO_OVERRIDES, None)


def read_again(options: ReadOptions) -> None:
    name = current().files.cohort.name
    _read(name, lambda analysis: analysis.with_reading(options), options, read_again)


def join_files(source: Source, options: ReadOptions | None = None) -> None:
    # The keys may have been those of a file that has just been removed.
    reading = current().choices.reading
    if len(source.joined_names) < len(current().files.cohort.joined_names):
        reading = replace(reading, on=(), spread=None)
    wanted = options or reading
    _read(
        source.name,
        lambda now: now.with_reading(wanted, source),
        wanted,
        partial(join_files, source),
    )


def change_question(change: Change) -> None:
    seen = current()

    def unless_overtaken(analysis: Analysis) -> Analysis:
        # A choice made while another file was being read was about the file before it.
        is_same_table = analysis.derived_table().key == seen.derived_table().key
        return change(analysis) if is_same_table else analysis

    visitor().change_cohort("Preparing the cohort", unless_overtaken)


def choose_cohort(**changes: Any) -> None:
    change_question(lambda now: now.with_cohort(replace(now.choices.cohort, **changes)))


def _read(
    name: str, change: Change, options: ReadOptions, retry: Callable[[ReadOptions], None] | None
) -> None:
    state = visitor()

    def read(analysis: Analysis) -> Analysis:
        try:
            analysis, state.unread = change(analysis), None
        except WardlightError as error:
            state.unread = Unread(name, error, options, retry)
        return analysis

    state.change_cohort(f"Reading {name}", read)

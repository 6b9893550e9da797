"""The first days of the simulated ward, as a model would have exported them."""

from dataclasses import replace

from wardlight.core.analysis.later import LaterChoices, LaterFile
from wardlight.core.analysis.source import Source
from wardlight.core.intake.reading.combining.bundle import NamedFile
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage.bands import BandRule
from wardlight.core.triage.export import list_table
from wardlight.core.triage.routine.naming import ListChoices
from wardlight.core.triage.saved.saved_model import SavedModel
from wardlight.data.examples import EXAMPLES, OPENING
from wardlight.data.simulated import OUTCOME
from wardlight.data.ward_month import FATE, UNIT_CHANGES, SimulatedMonth

EXAMPLE_DAYS = UNIT_CHANGES - 1


def suits_example(saved: SavedModel) -> bool:
    names = [EXAMPLES[key].file.name for key in (OPENING, "simulated")]
    return saved.source.name in names and saved.outcome.column == OUTCOME


def example_day(day: int) -> Source:
    return Source(f"simulated_day_{day:02}.csv", to_csv(SimulatedMonth().day(day)))


def example_lists(saved: SavedModel, days: int = EXAMPLE_DAYS) -> list[NamedFile]:
    lists = []
    for day in range(1, days + 1):
        later = LaterFile.beside(saved, example_day(day), LaterChoices())
        choices = ListChoices(made=SimulatedMonth.made(day))
        triage = replace(later.triage_list(BandRule()).get(), choices=choices)
        lists.append((f"simulated_list_{day:02}.csv", to_csv(list_table(triage))))
    return lists


def example_outcomes() -> NamedFile:
    outcomes = SimulatedMonth().outcomes(EXAMPLE_DAYS).drop(columns=FATE)
    return "simulated_outcomes.csv", to_csv(outcomes)

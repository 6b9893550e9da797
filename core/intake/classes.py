"""An outcome of several classes with no order, some of which the user marks as urgent."""

from wardlight.core.arrays import Bools
from wardlight.core.dataset import Outcome
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.choices import CohortChoices
from wardlight.core.intake.levels import as_written, group_levels, labels_of
from wardlight.core.intake.outcome import OutcomeCoding
from wardlight.core.intake.table import Table
from wardlight.core.intake.values import is_number, value_key, values_of


def learn_classes(table: Table, kept: Bools, choices: CohortChoices) -> OutcomeCoding:
    """A merged class is urgent if any of its values is."""
    name, values = choices.outcome, table.values[choices.outcome]
    if choices.events or choices.levels or choices.worse:
        raise WardlightError(
            "Several classes have no event, no order and no worse end. Mark the urgent ones.",
            "urgent",
            {"urgent": None},
        )
    # Classes have no scale for a code to stand apart from: 9 may well be "other".
    known = [x for x in values_of(values[kept]) if value_key(x) not in words.UNKNOWN]
    order = known if is_number(values) else sorted(known, key=str.casefold)
    groups = group_levels(values, order, choices.merged)
    labels, marked = labels_of(groups), {as_written(values, text) for text in choices.urgent}
    urgent = tuple(label for label, group in zip(labels, groups, strict=True) if marked & {*group})
    if len(urgent) == len(labels):
        raise WardlightError(f"Every class of {name} is urgent, so none could come first.")
    return OutcomeCoding(Outcome(name, "classes", levels=labels, urgent=urgent), values=groups)

"""Whether a later file writes the inputs of a derived outcome as the cohort did."""

import numpy as np

from wardlight.core.errors import WardlightError
from wardlight.core.intake.features import encode
from wardlight.core.intake.new_patients import NewPatients
from wardlight.core.intake.reading.shown import magnitude_of
from wardlight.core.intake.values import is_number

_MOST_UNKNOWN = 0.05
# Illness seldom moves a median this far, whereas most changes of unit do.
_LARGEST_RATIO = 6


def refuse_unlike_inputs(patients: NewPatients) -> None:
    """Another code or unit would still give an outcome, but a wrong one."""
    schema, table = patients.schema, patients.screened
    usual = {column.name: column.magnitude for column in schema.reading.columns}
    for source in schema.outcome_sources:
        name, values = source.name, table.values[source.name]
        X, unseen = encode(table.values, [source])
        column = table.column(name)
        unknown = int((unseen & np.isnan(X)).sum())
        unknown += column.count_of("unreadable") + column.count_of("impossible")
        ours = magnitude_of(X[:, 0]) if is_number(values) and not source.levels else None
        theirs = usual[name]
        if unknown > _MOST_UNKNOWN * (values.count() or unknown):
            had = f" It had {', '.join(source.levels[:6])}." * source.is_categorical
            fault = f"has {unknown:,} values unlike any in the cohort.{had}"
        elif not (ours is None or theirs is None) and abs(ours - theirs) > np.log10(_LARGEST_RATIO):
            fault = f"is usually about {10**ours:.2g} here, and was {10**theirs:.2g} in the cohort."
        else:
            continue
        raise WardlightError(
            f"The outcome is worked out from {name}, which {fault} Write it in the cohort's own "
            "codes and units."
        )

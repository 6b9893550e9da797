"""What a model remembers of the columns that a file supplies, where formulas stand between."""

from dataclasses import replace

import numpy as np

from wardlight.core.fitting.preparation import typical_values
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.features import encode
from wardlight.core.intake.new_patients import CohortSchema
from wardlight.core.triage.saved.summary import CohortSummary, summary_of


def summarise_inputs(
    cohort: Cohort, schema: CohortSchema, of_features: CohortSummary
) -> CohortSummary | None:
    """None if the inputs are the features. A derived one shares its importance among its inputs."""
    if not schema.sources:
        return None
    inputs, importance = schema.inputs, np.zeros(len(schema.inputs))
    for own, share in zip(schema.made_of, of_features.importance, strict=True):
        importance[own] += share / len(own)
    # The earliest date of birth is one patient's.
    private = cohort.identifying - {each.name for each in schema.features}
    X, _ = encode(cohort.values.drop(columns=list(private)), inputs)
    sample = replace(cohort.sample, X=X, features=inputs)
    typical = typical_values(X, sample.categorical)
    return summary_of(sample, typical, np.flatnonzero(importance), lambda _: importance)

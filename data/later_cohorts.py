"""For some examples, other patients with known outcomes, on whom to validate a model."""

from functools import partial

from wardlight.core.intake.cohort import Cohort
from wardlight.data import simulated
from wardlight.data.examples import EXAMPLES, ExampleFile


def _simulated_hospital(outcome: str) -> bytes:
    """The same illness at a hospital where half as many become severely ill."""
    patients = simulated.simulated_cohort(900, 2, outcome)
    patients[simulated.PATIENT] = patients[simulated.PATIENT].str.replace("SIM-", "SIM-OTHER-")
    course = simulated.simulated_cohort(900, 2)[simulated.OUTCOME]
    is_kept = (course != simulated.EVENT) | (patients.index % 5 < 2)
    return patients[is_kept].to_csv(index=False, lineterminator="\n").encode()


_LATER = {
    each.file.name: ExampleFile(
        "simulated_other_hospital.csv", partial(_simulated_hospital, each.choices.outcome)
    )
    for key, each in EXAMPLES.items()
    if key.startswith("simulated")
} | {EXAMPLES["tongji"].file.name: EXAMPLES["tongji_later"].file}


def later_cohort(cohort: Cohort) -> ExampleFile | None:
    return _LATER.get(cohort.table.name)


def files_of_example(key: str) -> dict[str, ExampleFile]:
    """By name: its cohort, and any new patients and later cohort."""
    if (example := EXAMPLES.get(key)) is None:
        return {}
    files = (example.file, example.new_patients, _LATER.get(example.file.name))
    return {file.name: file for file in files if file}

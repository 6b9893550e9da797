from wardlight.core.work import no_progress
from wardlight.lessons import all_lessons
from wardlight.lessons.parts.cohorts import example


def answer(name, **changes):
    """A lesson's answer at its default settings, but for `changes`."""
    lesson = all_lessons()[name]
    values = lesson.values_from({}) | changes
    if lesson.stand_in:
        cohort = values["cohort"]
        values |= {"cohort": example(cohort) if isinstance(cohort, str) else cohort}
        values |= {"progress": changes.get("progress", no_progress)}
    return lesson.answer(**values)


def numbers(name, **changes):
    return {label: readout.value for label, readout in answer(name, **changes).readouts.items()}

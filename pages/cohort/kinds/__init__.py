"""Each kind of outcome's own controls, in step 3.

A module has a `TITLE`, `suits(values)`, which says whether to offer it for a column, and
`show(analysis)`, which draws a row of controls and must work while there is no cohort.
"""

from types import ModuleType

from wardlight.pages.cohort.kinds import binary, classes, continuous, ordered, time_to_event

KINDS: dict[str, ModuleType] = {
    "binary": binary,
    "ordered": ordered,
    "classes": classes,
    "continuous": continuous,
    "time-to-event": time_to_event,
}

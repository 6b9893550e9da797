"""A remedy as the controls that apply it."""

from wardlight.core.errors import Remedy

# A question's answers are buttons, so they need no name here.
CONTROLS = {
    "encoding": "Encoding",
    "separator": "Separator",
    "header_row": "Header row",
    "missing_likely": "Likely codes",
}


def as_controls(remedy: Remedy) -> str:
    names = [f"“{CONTROLS[name]}”" for name in remedy if name in CONTROLS]
    return f"see {' and '.join(names)}" if names else ""

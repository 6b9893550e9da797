"""A cohort as the command-line options that make it again."""

from wardlight.core.intake.choices import DEFAULT_WINDOW
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.rare import RARE
from wardlight.core.intake.table import ColumnOptions, ReadOptions
from wardlight.core.phrases import spelled

NO_LIMIT = "none"
WITHHELD = "WITHHELD"


def arguments_for(cohort: Cohort) -> list[str]:
    """The file's name and the options that make this cohort again.

    They are printed in reports, so a value is withheld where it could point to a patient.
    """
    choices = cohort.choices
    repeats = cohort.flow.patients < cohort.flow.rows_kept
    options: list[tuple[str, str | None]] = [("outcome", choices.outcome)]
    options += [("event", WITHHELD if x == RARE else x) for x in cohort.coding.events]
    if choices.kind == "continuous":
        options.append(("continuous", None))
    options.append(("patient", choices.patient or ""))
    if choices.trust_patient:
        options.append(("trust-patient", None))
    if repeats or choices.time:
        options += [("time", choices.time or ""), ("reduce", choices.reduction)]
    if choices.window != DEFAULT_WINDOW:
        options.append(("window", NO_LIMIT if choices.window is None else spelled(choices.window)))
    for flag in ("only", "include", "exclude"):
        options += [(flag, name) for name in getattr(choices, flag)]
    for rule in choices.filters:
        value = WITHHELD if rule in cohort.private_filters else rule.value
        # The space keeps "age = >80" and "grade < =2" from reading as another sign.
        gap = " " if value.startswith(("=", "<", ">")) else ""
        options.append(("filter", f"{rule.column}{rule.operator}{gap}{value}"))
    if choices.confirmed:
        options.append(("confirm-predictors", None))
    options += _reading_options(cohort.table.options)
    return [cohort.table.name, *(word for option in options for word in _words(*option))]


def _words(flag: str, value: str | None) -> list[str]:
    if value is None:
        return [f"--{flag}"]
    return [f"--{flag}={value}"] if value.startswith("-") else [f"--{flag}", value]


def _reading_options(read: ReadOptions) -> list[tuple[str, str | None]]:
    found: list[tuple[str, object]] = [
        ("sheet", read.sheet),
        ("encoding", read.encoding),
        ("separator", "tab" if read.separator == "\t" else read.separator),
        ("header-row", read.header_row),
        ("brackets", read.brackets),
    ]
    scopes: dict[str, ReadOptions | ColumnOptions] = {"": read}
    scopes |= {f"{name}=": column for name, column in read.columns.items()}
    for prefix, scope in scopes.items():
        settings = [("decimal", scope.decimal), *(("missing", c) for c in scope.missing_codes)]
        settings.append(("blank", scope.blank))
        if scope.day_first is not None:
            settings.append(("dates", "day-first" if scope.day_first else "month-first"))
        if isinstance(scope, ColumnOptions):
            settings += [("kind", scope.kind), ("rename", scope.name)]
        found += [(flag, prefix + value) for flag, value in settings if value is not None]
    options: list[tuple[str, str | None]] = [(f, str(v)) for f, v in found if v is not None]
    switches = {"keep-all-rows": read.keep_all_rows, "missing-likely": read.likely_codes_missing}
    return options + [(flag, None) for flag, on in switches.items() if on]

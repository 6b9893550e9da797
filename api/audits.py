"""The check of a model's past lists, for Python and the command."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypedDict, Unpack

import msgspec
import pandas as pd

from wardlight.api.calls import python_call
from wardlight.api.model import Model
from wardlight.api.options import Data, FilePath, Given, Many, ManyFiles, Option, read_keywords
from wardlight.api.reading import (
    ReadingOptions,
    files_of,
    joined_files,
    name_and_content,
    paths_among,
    reading_from,
    refuse_to_overwrite,
)
from wardlight.api.results import Result
from wardlight.core.analysis.audits import checked_patients, of_audit
from wardlight.core.audit.audit import Audit, check_lists
from wardlight.core.audit.outcomes_file import AuditChoices
from wardlight.core.report.audit_sections import audit_section, drift_table, named_patients
from wardlight.core.report.short_report import audit_report
from wardlight.core.storage.atomic import write_atomically
from wardlight.core.triage.saved.saved_model import SavedModel


class JoiningOptions(TypedDict, total=False):
    id: Annotated[str, Option("the lists' column that identifies a patient", "COLUMN")]
    outcome_id: Annotated[str, Option("the same among the outcomes, if named otherwise", "COLUMN")]
    outcome: Annotated[str, Option("the column that holds what happened", "COLUMN")]
    event: Annotated[Many, Option("its value that is the event, if no model is given", "VALUE")]
    outcome_date: Annotated[str, Option("the column that says when", "COLUMN")]
    mix_models: Annotated[bool, Option("check lists of different models together")]


class AuditOptions(JoiningOptions, ReadingOptions, total=False):
    pass


def audit_of(
    outcomes: Data, lists: Iterable[Data], saved: SavedModel | None, given: Given
) -> Audit:
    choices = AuditChoices(
        given.get("id", ""),
        given.get("outcome_id", ""),
        given.get("outcome", ""),
        tuple(given.get("event", ())),
        given.get("outcome_date", ""),
        given.get("mix_models", False),
        reading_from(given),
    )
    files = [name_and_content(each) for each in lists]
    return check_lists(joined_files(outcomes, given), files, saved, choices)


class Check(Result):
    """Past lists against what happened. `wardlight.audit` gives one.

    Attributes
    ----------
    alarm : bool
        Whether outcomes have strayed from the model's answers by more than chance explains.
    verdict : DataFrame
        A `status`, a `headline` and a `sentence` for each topic.
    by_period, by_band, by_overruling : DataFrame
        `patients`, `waiting`, `observed` and `expected`; then the `value` of their ratio, or for
        an outcome that is no event their difference, with its interval from `low` to `high`.
    missed, overruled, drift : DataFrame
        The patients to review, and the inputs that have changed. Their cells are text.
    notes : list of str
        All that qualifies these figures.
    """

    def __init__(self, found: Audit, sources: tuple[Path, ...]) -> None:
        super().__init__(lambda: audit_section(found))
        self._audit, self._sources, self._facts = found, sources, of_audit(found)
        plain, named = self.to_dict(), named_patients(found)
        self.alarm: bool = plain["alarm"]
        self.verdict = pd.DataFrame(plain["verdict"]).set_index("topic")
        self.by_period, self.by_band = _numbers(plain["by_period"]), _numbers(plain["by_band"])
        self.by_overruling = _numbers(plain["overruled"])
        self.missed, self.overruled = named["Missed"], named["Overruled"]
        self.drift = drift_table(found)
        self.notes: list[str] = plain["notes"]

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`. An undefined number is NaN."""
        plain: dict[str, Any] = msgspec.to_builtins(self._facts)
        return plain

    @python_call()
    def report(self, path: FilePath) -> None:
        """Write the check as one HTML page to print, which names no patient."""
        refuse_to_overwrite(self._sources, [path])
        write_atomically(Path(path), audit_report(self._audit))

    @python_call()
    def recalibrate(self) -> Model:
        """A copy of the model, corrected to suit these patients."""
        return Model(checked_patients(self._audit).recalibration().get().saved, self._sources)

    def __repr__(self) -> str:
        verdict = (f"{headline}." for headline in self.verdict["headline"])
        return "\n".join([*verdict, self.summary, *self.notes])


@python_call()
def audit(
    outcomes: Data, lists: ManyFiles, model: Model | None = None, **options: Unpack[AuditOptions]
) -> Check:
    """Check past lists against what happened, as `wardlight audit` does.

    Parameters
    ----------
    outcomes : DataFrame or path
        Each patient's identifier and outcome, which is blank while it is not known.
    lists : DataFrames or paths
        What `Model.triage` gave, or the exports of the page or the command.
    model : Model
        The one that made them. Lists of a plain event can be checked without it.
    **options
        Which column is which, and how to read the outcomes.

    Examples
    --------
    >>> past = model.triage(other.assign(id=range(len(other))), id="id")
    >>> check = wardlight.audit(past[["id", "died"]], [past], model)
    >>> observed = check.by_band["observed"]
    """
    given = read_keywords(options, AuditOptions)
    past = [lists] if isinstance(lists, str | PathLike | pd.DataFrame) else list(lists)
    found = audit_of(outcomes, past, model._saved if model else None, given)
    sources = (*files_of(outcomes, given), *past, *(model._sources if model else ()))
    return Check(found, paths_among(*sources))


def _numbers(groups: dict[str, dict[str, Any]]) -> pd.DataFrame:
    columns = ["patients", "waiting", "observed", "expected", "value", "low", "high"]
    return pd.DataFrame([x | x["comparison"] for x in groups.values()], [*groups], columns)

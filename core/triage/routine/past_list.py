"""An earlier export, read back. Wardlight stores nothing, so its exports are its memory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Feature, Outcome, OutcomeKind
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake.features import encode
from wardlight.core.intake.names import FORMULA, fold_name
from wardlight.core.intake.new_patients import read_patients
from wardlight.core.intake.reading.columns import text_array
from wardlight.core.intake.reading.grid import TEXT, flags
from wardlight.core.phrases import quoted
from wardlight.core.triage.bands import NAMES
from wardlight.core.triage.routine.list_cells import AS_WRITTEN, list_cells
from wardlight.core.triage.routine.roster import Roster, fact_named
from wardlight.core.triage.saved.saved_model import SavedModel

# The headings that every export ends with.
KEY, KEY_COLUMN, LISTED_AT, MODEL = "patient_key", "patient_key_column", "listed_at", "model_id"
MODEL_BAND, OVERRULED, TYPED = "model_band", "overruled_because", "typed_in"
USED = "used_"  # and the name of an input or a derived feature
TIME_FORMAT = "%Y-%m-%dT%H:%M"  # which a spreadsheet leaves alone

_PLAIN: OutcomeKind = "binary"  # the one kind whose outcomes can be read with no model
_NEEDED = {"row", "risk", "prediction", "urgency", "band", "patient_line"}
_NEEDED |= {KEY, KEY_COLUMN, LISTED_AT, MODEL, MODEL_BAND, OVERRULED}
_BANDS = pa.array([name.lower() for name in NAMES], TEXT)


@dataclass(frozen=True, eq=False)
class PastList(Discreet):
    """One line for each patient: their most urgent, if they had several."""

    name: str
    saved: SavedModel | None  # the model that it is read beside, which may not be its own
    cells: Mapping[str, pa.Array]  # text, by heading
    made: datetime | None  # None for a list of the first release, which did not say
    model: str  # the fingerprint of the one that made it; "" if that is not known
    roster: Roster
    predicted: Floats  # the number that triage sorts by; NaN if to be assessed by hand
    band: Ints  # as it stood, after any overruling
    model_band: Ints

    def __len__(self) -> int:
        return len(self.band)

    @property
    def is_of_this_model(self) -> bool:
        return self.saved is not None and self.model == self.saved.fingerprint

    @property
    def title(self) -> str:
        return f"{self.name} ({self.made:%Y-%m-%d %H:%M})" if self.made else self.name

    def texts(self, heading: str) -> list[str]:
        """Such as OVERRULED or TYPED; blank if the list has no such column."""
        return self.cells[heading].to_pylist() if heading in self.cells else [""] * len(self)

    @cached_property
    def X(self) -> Floats:
        """Lines × the model's features, as it saw them. Those that it does not use are NaN."""
        return self._used(self.saved.schema.features if self.saved else ())

    @cached_property
    def inputs(self) -> Floats:
        """The same for `schema.inputs`."""
        return self._used(self.saved.schema.inputs if self.saved else ())

    def _used(self, features: Sequence[Feature]) -> Floats:
        values = {
            each.name: text_array(pc.if_else(pc.equal(cells, ""), None, cells))
            if each.is_categorical
            else numbers_in(cells, USED + each.name, self.name)
            for each in features
            if (cells := self.cells.get(USED + each.name)) is not None
        }
        return encode(pd.DataFrame(values, pd.RangeIndex(len(self))), features)[0]


def read_list(
    content: bytes, name: str, saved: SavedModel | None, identifier: str = ""
) -> PastList:
    """`identifier` names a column to know patients by, in place of the list's own, if it has it."""
    cells = list_cells(
        content, name, lambda heading: heading in _NEEDED or bool(fact_named(heading))
    )
    if saved is None and {"row", "band"} <= cells.keys() and not _is_of_an_event(cells, name):
        problem = f"{name} can be read only beside the model that made it. Give the saved model."
        raise WardlightError(problem, "model", {"model": None})
    scale = (saved.outcome if saved else Outcome("", _PLAIN)).type.scale
    answer = scale.noun
    if lacking := [each for each in ("row", answer, "band", "flags") if each not in cells]:
        raise WardlightError(
            f"{name} is not a list that Wardlight exported for this kind of outcome: its first "
            f"row has no heading {quoted(lacking[0])}."
        )
    if saved and MODEL not in cells:
        cells = _completed(dict(cells), content, name, saved)
    if "patient_line" in cells:
        first = numbers_in(cells["patient_line"], "patient_line", name) == 1
        cells = {heading: column.filter(first) for heading, column in cells.items()}
    predicted = numbers_in(cells[answer], answer, name)
    known = predicted[~np.isnan(predicted)]
    if len(known) and not (scale.holds(known.min()) and scale.holds(known.max())):
        raise WardlightError(f"In {name}, each {answer} must be {scale.valid}.")
    band = _bands(cells["band"], name)
    model_band = _bands(cells[MODEL_BAND], name) if MODEL_BAND in cells else band
    made = _the_one(cells, LISTED_AT, name)
    when = moment_of(made, f"In {name}, {LISTED_AT}") if made else None
    model, roster = _the_one(cells, MODEL, name), _roster(cells, identifier, name)
    return PastList(name, saved, cells, when, model, roster, predicted, band, model_band)


def in_order(lists: Iterable[PastList]) -> list[PastList]:
    """Oldest first, and each once. Those with no date come first, in the order given."""
    kept: list[PastList] = []
    for each in lists:
        if not any(each.made == other.made and _are_alike(each, other) for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: each.made or datetime.min)


def _are_alike(one: PastList, other: PastList) -> bool:
    """As a list's CSV and its workbook are, though their last digits differ."""
    return bool(
        (one.model, one.roster.identifiers) == (other.model, other.roster.identifiers)
        and np.allclose(one.predicted, other.predicted, atol=0, equal_nan=True)
        and (one.band == other.band).all()
    )


def moment_of(text: str, what: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
        raise WardlightError(
            f"{what} must be a date, or a date and time, such as 2025-03-31T08:00."
        ) from None


def used_columns(saved: SavedModel, X: Floats, inputs: Floats) -> dict[str, object]:
    """What the model saw, in the cohort's units and codes, by heading."""
    schema, used = saved.schema, saved.model.used_features.tolist()
    values = {schema.inputs[place]: inputs[:, place] for place in schema.input_places(used)}
    values |= {schema.features[place]: X[:, place] for place in used}
    return {
        USED + each.name: pd.array(list(each.levels), "str").take(
            np.nan_to_num(column, nan=-1).astype(int), allow_fill=True
        )
        if each.is_categorical
        else column
        for each, column in values.items()
    }


def _is_of_an_event(cells: Mapping[str, pa.Array], name: str) -> bool:
    return f"-{_PLAIN}-" in _the_one(cells, MODEL, name)


def _completed(
    cells: dict[str, pa.Array], content: bytes, name: str, saved: SavedModel
) -> dict[str, pa.Array]:
    """A list of the first release names no model. It is this one's if it gives the same answers."""
    patients = read_patients(content, name, saved.schema, options=AS_WRITTEN)
    entries, answer = patients.entry_of_row, saved.outcome.type.scale.noun
    column = "" if patients.identified_by in ("row", "flags") else patients.identified_by
    heading = patients.table.column(column).header.strip() if column else ""
    added: dict[str, object] = {KEY_COLUMN: heading}
    said = numbers_in(cells[answer], answer, name)
    with np.errstate(all="ignore"):
        again = saved.model.triage_scores(patients.X)[entries]
    if 2 * np.isclose(said, again, rtol=1e-4, atol=0).sum() > (~np.isnan(said)).sum():
        added[MODEL] = saved.fingerprint
        added |= used_columns(saved, patients.X[entries], patients.supplied.X[entries])
    texts = pd.DataFrame(added, pd.RangeIndex(len(said))).astype("str").fillna("")
    cells = cells | {str(h): pa.array(each.tolist(), TEXT) for h, each in texts.items()}
    return cells | ({KEY: cells.get("patient_label", cells[heading])} if heading else {})


def _roster(cells: Mapping[str, pa.Array], identifier: str, name: str) -> Roster:
    column = _the_one(cells, KEY_COLUMN, name).removeprefix("'")
    facts = {fact: cells[heading] for heading in cells if (fact := _fact_in(heading))}
    keys = cells[KEY] if KEY in cells else pa.array([""] * len(cells["row"]), TEXT)
    roster = Roster(column, pc.replace_substring_regex(keys, f"^'({FORMULA})", r"\1"), facts)
    if identifier and fold_name(identifier) != fold_name(column):
        for heading in cells:
            if fold_name(heading) == fold_name(identifier):
                return replace(roster, column=heading, identifiers=cells[heading])
    return roster


def _fact_in(heading: str) -> str:
    return "" if heading == KEY else fact_named(heading)


def _the_one(cells: Mapping[str, pa.Array], heading: str, name: str) -> str:
    found = cells[heading].unique().to_pylist() if heading in cells else []
    if len(found) > 1:
        raise WardlightError(
            f"{name} holds several lists, or added lines: its {heading} is not the same on every "
            "line. Give each list as its own file, as it was exported."
        )
    return str(found[0]).strip() if found else ""


def numbers_in(cells: pa.Array, heading: str, name: str) -> Floats:
    def cast(texts: pa.Array) -> Floats:
        present = pc.if_else(pc.equal(texts, ""), None, texts)
        return np.asarray(present.cast(pa.float64()).to_numpy(zero_copy_only=False))

    try:
        return cast(cells)
    except pa.ArrowInvalid:
        pass
    try:  # saved again by a spreadsheet that writes decimal commas
        return cast(pc.replace_substring(pc.utf8_trim_whitespace(cells), ",", "."))
    except pa.ArrowInvalid:
        raise WardlightError(
            f"In {name}, {heading} no longer holds plain numbers. Use the list as it was exported."
        ) from None


def _bands(cells: pa.Array, name: str) -> Ints:
    coded = cells.dictionary_encode()
    places = pc.index_in(pc.utf8_lower(pc.utf8_trim_whitespace(coded.dictionary)), _BANDS)
    if flags(places.is_null()).any():
        raise WardlightError(f"In {name}, each band must be one of: {', '.join(_BANDS.tolist())}.")
    return np.asarray(places.take(coded.indices).to_numpy(), dtype=np.int64)

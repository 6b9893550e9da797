"""Past lists and outcomes, joined so that each patient counts once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from wardlight.core.audit.outcomes_file import AuditChoices, Outcomes
from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.reading.grid import TEXT
from wardlight.core.phrases import counted, listed
from wardlight.core.triage.bands import BY_HAND, HIGH
from wardlight.core.triage.routine.past_list import OVERRULED, PastList
from wardlight.core.triage.routine.roster import Roster, keys_of, match
from wardlight.core.triage.saved.saved_model import SavedModel

RULE = "Each patient counts once, with the first answer that any list gave them."
UNDATED = -1  # in place of a day since 1970
_MOST_REUSED = 0.1


@dataclass(frozen=True, eq=False)
class Joined(Discreet):
    """Both frames have `identifier`, `list`, `line`, `day`, `predicted`, `band`, `model_band` and
    `reason` from one line of a list, and `row` and `observed` from the outcomes."""

    patients: pd.DataFrame  # each at their first answer; with `was_high`, on any list
    overruled: pd.DataFrame  # each at the first list on which their band was overruled
    notes: tuple[str, ...]


def models_note(lists: Sequence[PastList], saved: SavedModel | None, allowed: bool) -> str:
    """Lists of several models, or of one that is not `saved`, are refused unless allowed."""
    made_by = Counter(each.model for each in lists)
    if len(made_by.keys() | ({saved.fingerprint} if saved else set())) == 1:
        return ""
    whose = listed(f"{counted(n, 'list')} by {m or 'an unnamed model'}" for m, n in made_by.items())
    in_use = f", and the model in use is {saved.fingerprint}" if saved else ""
    note = f"Different models are involved: {whose}{in_use}."
    if allowed:
        return f"{note} The figures pool their answers, so they judge no one model."
    problem = f"{note} Give one model's lists, or ask for them to be checked together."
    raise WardlightError(problem, "mix_models", {"mix_models": True})


def known_by(lists: Sequence[PastList], choices: AuditChoices) -> str:
    """The heading of the identifiers."""
    for each in lists:
        column = each.roster.column
        if not column:
            problem = f"{each.name} identifies nobody. Say which of its columns does."
        elif len(lists) > 1 and words.names_place(column) and not choices.identifier:
            problem = (
                f"{each.name} knows patients by {column}, which on another day may be someone "
                "else's. Say which column stays with a patient."
            )
        else:
            continue
        raise WardlightError(problem, "identifier", {"id": None})
    return lists[-1].roster.column


def join(lists: Sequence[PastList], outcomes: Outcomes) -> Joined:
    lines = pd.concat(map(_lines, range(len(lists)), lists), ignore_index=True)
    written = pa.array(outcomes.table.cells[outcomes.identifier].astype("str").tolist(), TEXT)
    rows = pd.DataFrame(
        {"key": keys_of(written).to_pandas(), "observed": outcomes.observed, "ended": outcomes.day}
    ).reset_index(names="row")
    _unpad(lines, rows)
    is_nameless, is_reused = lines["key"].isna(), lines["key"].isin(_reused(lists, lines))
    reused = lines["key"][is_reused].nunique()
    if reused > _MOST_REUSED * lines["key"].nunique():
        problem = (
            f"{lists[-1].roster.column} stands for different patients, to judge by "
            "their age, sex or name. Say which column stays with a patient."
        )
        raise WardlightError(problem, "identifier", {"id": None})
    lines = lines[~is_nameless & ~is_reused]
    if not lines["key"].isin(rows["key"]).any():
        raise WardlightError(
            f"No patient of these lists is in {outcomes.table.name}, by {outcomes.identifier}. "
            "Check that both write identifiers alike.",
            "outcome_id",
        )
    by_answer = lines.sort_values("predicted", key=pd.Series.isna, kind="stable")
    first = by_answer.drop_duplicates("key").sort_index()
    rows = rows.merge(first[["key", "day"]], on="key")
    is_before = rows["ended"] < rows["day"]
    own = _one_outcome_each(rows[~is_before], outcomes)
    # An earlier stay that ended well says nothing of this one. An earlier event was no prediction.
    had = rows["key"][is_before & (rows["observed"] > 0) & ~rows["key"].isin(own["key"])]
    first = first[~first["key"].isin(had)].merge(own, "left", "key")
    lines = lines.merge(first[["key", "row", "observed", "ended"]], on="key")
    lines = lines[~(lines["day"] > lines["ended"])]
    first["was_high"] = first["key"].isin(lines["key"][lines["band"] == HIGH])
    is_overruled = (lines["band"] != lines["model_band"]) & (lines["model_band"] != BY_HAND)
    left_out = {
        f"{counted(int(is_nameless.sum()), 'line')} with no identifier": is_nameless.sum(),
        f"{counted(reused, 'identifier')} that stood for different patients": reused,
        f"{counted(had.nunique(), 'patient')} whose outcome came before any list": len(had),
    }
    what = [text for text, count in left_out.items() if count]
    notes = (f"Left out: {'; '.join(what)}.",) if what else ()
    return Joined(first, lines[is_overruled].drop_duplicates("key"), notes)


def _lines(place: int, past: PastList) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "key": past.roster.keys.to_pandas(),
            "identifier": past.roster.identifiers.to_pandas(),
            "list": place,
            "line": np.arange(len(past)),
            "day": np.datetime64(past.made, "D").astype(int) if past.made else UNDATED,
            "predicted": past.predicted,
            "band": past.band,
            "model_band": past.model_band,
            "reason": past.cells[OVERRULED].to_pandas() if OVERRULED in past.cells else "",
        }
    )


def _unpad(lines: pd.DataFrame, rows: pd.DataFrame) -> None:
    """A spreadsheet makes 007 into 7. They are one patient, unless one file holds both."""
    keys = pd.concat([lines[["list", "key"]], rows[["key"]].assign(list=-1)]).drop_duplicates()
    if not keys.assign(key=keys["key"].str.lstrip("0")).duplicated().any():
        for frame in (lines, rows):
            frame["key"] = frame["key"].str.lstrip("0")


def _reused(lists: Sequence[PastList], lines: pd.DataFrame) -> pd.Series:
    """Each line is set against the last with its identifier, on any list of the past year."""
    before = lines.reset_index().groupby("key")[["index", "day"]].shift()
    is_paired = (lines["day"] - before["day"] < 365) | (before["day"] == UNDATED)
    rosters, pairs = [each.roster for each in lists], np.flatnonzero(is_paired)
    if not len(pairs):
        return lines["key"][:0]
    facts = {
        fact: pa.concat_arrays([x.facts.get(fact, pa.array([""] * len(x), TEXT)) for x in rosters])
        for fact in {fact for each in rosters for fact in each.facts}
    }
    numbers = pa.array(pairs + 1).cast(TEXT)
    now, then = (
        Roster(rosters[-1].column, numbers, {fact: x.take(side) for fact, x in facts.items()})
        for side in (pairs, before["index"][is_paired].to_numpy(int))
    )
    return lines["key"].take(pairs[match(now, then).is_reused])


def _one_outcome_each(rows: pd.DataFrame, outcomes: Outcomes) -> pd.DataFrame:
    """The first that is known, which is that of the stay in which they were first listed."""
    by_patient = rows.sort_values("observed", key=pd.Series.isna, kind="stable")
    soonest = rows["ended"].where(rows["observed"].notna()).groupby(rows["key"]).transform("min")
    candidates = by_patient[~(rows["ended"] > soonest)[by_patient.index]]
    # With no date, a blank beside an outcome may be this stay's, and the outcome an earlier one's.
    rivals = candidates[candidates["observed"].notna() | soonest.isna()[candidates.index]]
    if unclear := int((rivals.groupby("key")["observed"].nunique(dropna=False) > 1).sum()):
        raise WardlightError(
            f"{outcomes.table.name} gives different outcomes for {counted(unclear, 'patient')}. "
            "Keep one row for each, or say which column dates the outcome.",
            "outcome_date",
            {"outcome_date": None},
        )
    return candidates.drop_duplicates("key").drop(columns="day")

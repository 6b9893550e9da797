"""A check of past lists, ready to be shown. Only `named_patients` names anyone."""

from collections.abc import Mapping
from dataclasses import astuple
from math import isnan

import pandas as pd

from wardlight.core.audit import findings
from wardlight.core.audit.audit import Audit
from wardlight.core.audit.joining import RULE
from wardlight.core.audit.tally import MOST_WAITING, Tally, date_of
from wardlight.core.figures import theme
from wardlight.core.phrases import counted
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.triage.bands import NAMES
from wardlight.core.validation.formats import with_interval

TITLE = "Check of a model in use"


def audit_section(audit: Audit) -> ReportSection:
    groups = audit.by_period if len(audit.by_period) > 1 else {"All lists": audit.overall}
    bands = {name if name == NAMES[0] else f"{name} band": x for name, x in audit.by_band.items()}
    rule = (
        "The alarm weighs each day's evidence that the odds have doubled or halved, and stands "
        "however those still waiting turn out."
        if audit.is_bounded
        else "The alarm tests the mean error, in the periods whose outcomes are nearly all known."
    )
    method = (
        f"{RULE} The overruled count again, as on the list where it first happened. A group is "
        f"too early to compare while over {MOST_WAITING:.0%} of it is waiting. {rule} Run monthly "
        "on all lists so far, it gives under 5% false alarms in a year."
    )
    return ReportSection(
        TITLE,
        findings.headline(audit),
        (_bars(audit, groups, "over time"), _bars(audit, bands, "by the model's band")),
        " ".join([method, *audit.outcomes.notes]),
        _table(audit, groups | bands | audit.by_overruling),
    )


def span_of(audit: Audit) -> str:
    dates = dict.fromkeys(f"{each.made:%Y-%m-%d}" for each in audit.lists if each.made)
    span = " to ".join(dict.fromkeys([*dates][:1] + [*dates][-1:]))
    models = ", ".join(dict.fromkeys(each.model for each in audit.lists if each.model))
    parts = (counted(len(audit.lists), "list"), span, models, audit.outcomes.table.name)
    return " · ".join(filter(None, parts))


def drift_table(audit: Audit) -> pd.DataFrame:
    rows = map(astuple, audit.drift or ())
    return pd.DataFrame(rows, columns=["Input", "Change", "Before", "Latest patients"])


def named_patients(audit: Audit) -> dict[str, pd.DataFrame]:
    """The missed and the overruled, for a review of their cases."""

    def shown(lines: pd.DataFrame) -> pd.DataFrame:
        outcomes = audit.outcomes.table.cells[audit.outcome.column].astype("str")
        written = outcomes.reindex(lines["row"].fillna(-1).astype(int)).set_axis(lines.index)
        columns = {
            "Patient": lines["identifier"],
            "Listed": lines["day"].map(date_of),
            audit.scale.noun.capitalize(): lines["predicted"].map(audit.scale.text),
            "Model's band": lines["model_band"].map(NAMES.__getitem__),
            "Band in force": lines["band"].map(NAMES.__getitem__),
            "Reason": lines["reason"],
            "Outcome": written.where(lines["observed"].notna(), "Waiting"),
        }
        table = pd.DataFrame(columns).reset_index(drop=True)
        is_plain = (lines["band"] == lines["model_band"]).all()
        return table.drop(columns=["Band in force", "Reason"]) if is_plain else table

    return {"Missed": shown(audit.missed), "Overruled": shown(audit.joined.overruled)}


def _table(audit: Audit, groups: Mapping[str, Tally]) -> pd.DataFrame:
    yardstick = audit.yardstick

    def row(label: str, each: Tally) -> tuple[str, ...]:
        observed = "–" if isnan(each.observed) else format(each.observed, yardstick.observed_format)
        expected = "–" if isnan(each.expected) else format(each.expected, yardstick.expected_format)
        compared = "–" if each.is_settled else "Too early"
        if each.comparison.is_defined:
            compared = with_interval(yardstick.metric, each.comparison)
        return label, f"{each.patients:,}", f"{each.waiting:,}", observed, expected, compared

    last = f"{yardstick.comparison} (95% interval)"
    columns = ["Group", "Patients", "Waiting", "Observed", "Expected", last]
    return pd.DataFrame([row(*each) for each in groups.items()], columns=columns)


def _bars(audit: Audit, groups: Mapping[str, Tally], how: str) -> Panel:
    groups = {name: each for name, each in groups.items() if each.known and name != NAMES[0]}
    names = [name.removeprefix("Week from ").removesuffix(" band") for name in groups]
    opacity = [1 if each.is_settled else 0.4 for each in groups.values()]
    traces = [
        {
            "type": "bar",
            "name": side.capitalize(),
            "x": names,
            "y": [audit.yardstick.per_patient(getattr(x, side), x.known) for x in groups.values()],
            "marker": {"color": colour, "opacity": opacity},
        }
        for side, colour in (("observed", theme.EVENT), ("expected", theme.OTHER))
    ]
    y = {"tickformat": audit.scale.tick_format}
    figure = theme.figure(traces, x={"type": "category"}, y=y, height=170)
    faint = " (faint: too early)" * (min(opacity, default=1) < 1)
    return Panel(f"Observed and expected, {how}{faint}", figure)

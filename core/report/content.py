"""Everything that a report says, as data. None of it is about a single patient."""

import platform
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib import metadata

import pandas as pd

from wardlight import __version__
from wardlight.core.discreet import Discreet
from wardlight.core.equation.description import Description
from wardlight.core.external.recalibration import Recalibration
from wardlight.core.external.validation import External
from wardlight.core.figures.ranking import relief_bars
from wardlight.core.fitting.training_set import TrainingSet, ranked, select
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.roles import BY_CHOICE
from wardlight.core.intake.sentence import UNCONFIRMED
from wardlight.core.intake.table_one import CAPTION, side_by_side, table_one
from wardlight.core.phrases import listed
from wardlight.core.relief import sampling_note
from wardlight.core.report import external_sections
from wardlight.core.report.calibration_section import calibration_measures
from wardlight.core.report.check_sections import MOST_SHOWN, Check, nameless_section
from wardlight.core.report.class_table import class_table
from wardlight.core.report.comparison_section import comparison_sections
from wardlight.core.report.flow_section import flow_section
from wardlight.core.report.methods import MOST_NAMED, methods
from wardlight.core.report.model_sections import model_sections
from wardlight.core.report.practice_sections import practice_sections
from wardlight.core.report.section import Panel, ReportSection
from wardlight.core.report.tripod import Item, tripod_items
from wardlight.core.report.views import view_of
from wardlight.core.validation.checks.by_group import ByGroup
from wardlight.core.validation.comparison import Comparison
from wardlight.core.validation.evaluation import Evaluation, Threshold
from wardlight.core.validation.formats import cells
from wardlight.core.validation.lineup import Turnout
from wardlight.core.validation.optimism import NO_TRIES, Tries
from wardlight.core.validation.practice import PracticeTest
from wardlight.core.validation.study import Study
from wardlight.core.validation.summary import headline
from wardlight.core.validation.verdict import verdict
from wardlight.core.validation.verdict_item import VerdictItem

MOST_TABLE_ROWS = 300
_PACKAGES = ("wardlight", "numpy", "scipy", "pandas", "scikit-learn", "numba", "plotly")


@dataclass(frozen=True, eq=False)
class CohortTable(Discreet):
    table: pd.DataFrame
    caption: str


@dataclass(frozen=True, eq=False)
class ExternalSection(Discreet):
    cautions: tuple[str, ...]
    section: ReportSection
    findings: tuple[VerdictItem, ...]
    cohorts: CohortTable
    recalibration: ReportSection | None
    recalibrated_findings: tuple[VerdictItem, ...]


@dataclass(frozen=True, eq=False)
class Report(Discreet):
    title: str
    subtitle: str
    warning: str
    question: str
    findings: tuple[VerdictItem, ...]
    performance: ReportSection
    details: tuple[ReportSection, ...]
    comparison: tuple[ReportSection, ...]
    flow: ReportSection
    table_one: CohortTable
    set_aside: dict[str, str]  # columns, by the reason
    methods: dict[str, str]
    model: tuple[ReportSection, ...]
    checks: tuple[ReportSection, ...]
    external: ExternalSection | None
    tripod: tuple[Item, ...]
    versions: dict[str, str]


def build_report(
    cohort: Cohort,
    study: Study,
    evaluation: Evaluation,
    threshold: Threshold,
    findings: tuple[VerdictItem, ...] = (),
    full_training_set: TrainingSet | None = None,
    tries: Tries = NO_TRIES,
    turnout: Turnout | None = None,
    checks: Sequence[Check] = (),
    external: External | None = None,
    recalibration: Recalibration | None = None,
    description: Description | None = None,
    details: tuple[ReportSection, ...] = (),
    comparison: Comparison | None = None,
    practice: Sequence[PracticeTest] | None = None,
) -> Report:
    """`findings` and `full_training_set` are worked out here unless the caller has them."""
    outcome, recipe = cohort.sample.outcome, evaluation.recipe
    cut = evaluation.cut(threshold)
    held_out = {check.is_held_out for check in checks if isinstance(check, ByGroup)}
    model = _nameless_model(cohort, description)
    return Report(
        title=f"Predicting {outcome.type.subject}",
        subtitle=f"{cohort.name} · {recipe.describe(outcome.kind)} · {date.today().isoformat()}",
        warning="" if cohort.confirmed else UNCONFIRMED.text,
        question=cohort.question,
        findings=findings or verdict(study, evaluation, threshold),
        performance=_performance(
            study, evaluation, threshold, full_training_set or TrainingSet(study.sample)
        ),
        details=details,
        comparison=(
            *(comparison_sections(comparison, threshold, cohort.confirmed) if comparison else ()),
            *practice_sections(practice or ()),
        ),
        flow=flow_section(cohort, study),
        table_one=_bounded(table_one(cohort)),
        set_aside=_set_aside(cohort),
        methods=methods(cohort, study, evaluation, threshold, tries, turnout),
        model=model,
        checks=tuple(nameless_section(check, cut) for check in checks),
        external=_external(cohort, external, recalibration) if external else None,
        tripod=tripod_items(
            view_of(outcome).imbalance(recipe) or "Does not apply to a continuous outcome.",
            subgroups=False in held_out,
            sites=True in held_out,
            external=external is not None,
            recalibrated=recalibration is not None,
            printed=bool(model and description and description.has_table),
        ),
        versions={"Python": platform.python_version()} | {p: _version(p) for p in _PACKAGES},
    )


def both_cohorts(cohort: Cohort, external: External) -> CohortTable:
    sides = {
        external_sections.DEVELOPMENT: cohort.sample,
        external_sections.EXTERNAL: external.sample,
    }
    return _bounded(side_by_side(sides, hidden=cohort.identifying))


def _performance(
    study: Study, evaluation: Evaluation, threshold: Threshold, full_training_set: TrainingSet
) -> ReportSection:
    held_out, recipe, shape = evaluation.held_out, evaluation.recipe, study.sample.X.shape
    metrics = evaluation.metrics(threshold)
    measures = cells(metrics, *metrics) | calibration_measures(held_out)
    panels = view_of(held_out.outcome).report_panels(evaluation, evaluation.cut(threshold))
    weights = full_training_set.relief(recipe.relief, recipe.seed)
    names = [feature.name for feature in full_training_set.features]
    bars = relief_bars(
        names, weights, select(weights, recipe.selection), ranked(weights)[:MOST_SHOWN]
    )
    return ReportSection(
        "Performance",
        headline(evaluation, threshold),
        (*panels, Panel(f"Top features by {recipe.relief.title}, over the whole cohort", bars)),
        f"On held-out patients, by {study.splits.description}. Where there are enough of them, "
        "calibration has a smooth curve: a restricted cubic spline of three or four knots, over "
        f"the middle 98% of predictions. {sampling_note(*shape)}",
        pd.DataFrame(measures.items(), columns=["Measure", "Value (95% interval)"]),
        class_table(held_out, evaluation.cut(threshold)),
    )


def _nameless_model(cohort: Cohort, description: Description | None) -> tuple[ReportSection, ...]:
    """An equation quotes its predictors' values, which must not be those of an identifier."""
    if description is None or cohort.identifying & {each.name for each in cohort.sample.features}:
        return ()
    return model_sections(description)


def _set_aside(cohort: Cohort) -> dict[str, str]:
    columns = defaultdict(list)
    for column, reason in cohort.set_aside.items():
        columns["Left out by choice." if reason == BY_CHOICE else reason].append(column)
    return {reason: listed(names, MOST_NAMED) for reason, names in columns.items()}


def _bounded(table: pd.DataFrame) -> CohortTable:
    cut_short = f" Only the first {MOST_TABLE_ROWS} of {len(table):,} rows are shown."
    return CohortTable(
        table[:MOST_TABLE_ROWS], CAPTION + cut_short * (len(table) > MOST_TABLE_ROWS)
    )


def _external(cohort: Cohort, external: External, done: Recalibration | None) -> ExternalSection:
    return ExternalSection(
        external.cautions,
        external_sections.external_section(external),
        external.findings,
        both_cohorts(cohort, external),
        external_sections.recalibration_section(external, done) if done else None,
        done.saved.card.verdict if done else (),
    )


def _version(package: str) -> str:
    # A checkout has no metadata.
    return __version__ if package == "wardlight" else metadata.version(package)

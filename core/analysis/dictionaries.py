"""Results as dictionaries: what the commands print as JSON, and what Python makes tables of."""

from typing import TYPE_CHECKING, Any

from wardlight.core.arrays import Floats
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.training_set import ranked
from wardlight.core.intake.cohort import Cohort
from wardlight.core.intake.sentence import first_notes
from wardlight.core.intake.table import Note
from wardlight.core.recipe import Recipe
from wardlight.core.triage.bands import RANKED
from wardlight.core.triage.saved import descriptions
from wardlight.core.triage.triage_list import TriageList
from wardlight.core.validation.calibration_finding import calibration_of
from wardlight.core.validation.evaluation import Cut
from wardlight.core.validation.metrics import overall_metrics
from wardlight.core.validation.predictions import Predictions
from wardlight.core.validation.predictive_values import at_cut
from wardlight.core.validation.verdict_item import overall
from wardlight.core.work import Progress, no_progress

if TYPE_CHECKING:
    from wardlight.core.analysis.analysis import Analysis
    from wardlight.core.analysis.derived import Derived
    from wardlight.core.external.recalibration import Recalibration
    from wardlight.core.external.validation import External
    from wardlight.core.report.check_sections import Check
    from wardlight.core.report.section import ReportSection
    from wardlight.core.validation.comparison import Comparison, RankedResult


def of_ranking(cohort: Cohort, weights: Floats) -> dict[str, Any]:
    features = cohort.sample.features
    by_name = {features[index].name: float(weights[index]) for index in ranked(weights)}
    notes = (*first_notes(cohort.choices), *cohort.notes)
    return {"question": cohort.question, "weights": by_name, "notes": notes}


def of_evaluation(analysis: "Analysis") -> dict[str, Any]:
    sample, evaluation = analysis.cohort.sample, analysis.evaluation().get()
    threshold, verdict = analysis.threshold, analysis.verdict().get()
    return {
        "question": analysis.cohort.question,
        "patients": sample.patient_count,
        "rows": len(sample),
        "events": sample.event_count,
        "predictors": [feature.name for feature in sample.features],
        "model": evaluation.recipe.model,
        "settings": dict(evaluation.recipe.settings),
        "validation": analysis.study().get().splits.description,
        "threshold": evaluation.cut(threshold),
        "confusion": evaluation.confusion(threshold),
        "metrics": evaluation.metrics(threshold),
        **_by_class(evaluation.held_out, evaluation.cut(threshold)),
        "predictive_values": at_cut(evaluation.held_out, evaluation.cut(threshold)),
        "overall": overall(verdict)[1],
        "verdict": verdict,
        "notes": analysis.notes().get(),
    } | _of_follow_up(analysis)


def _of_follow_up(analysis: "Analysis") -> dict[str, Any]:
    sample = analysis.cohort.sample
    if sample.follow_up is None:
        return {}
    return {
        "horizon": sample.follow_up.horizon,
        "censored": int(sample.follow_up.lost.sum()),
        "observed_risk": float(sample.follow_up.incidence(sample.follow_up.horizon)),
    }


def _by_class(predictions: Predictions, cut: Cut) -> dict[str, Any]:
    found = predictions.outcome.type.metrics_by_level(predictions, cut)
    return {"by_class": found} if found else {}


def check_section(
    analysis: "Analysis", check: "Derived[Check]", progress: Progress = no_progress
) -> "ReportSection":
    """As in the report, it names no patient."""
    from wardlight.core.report.check_sections import nameless_section  # Plotly is slow to load

    cut = analysis.evaluation().get().cut(analysis.threshold)
    return nameless_section(check.get(progress), cut)


def of_section(section: "ReportSection") -> dict[str, Any]:
    return {
        "title": section.title,
        "summary": section.sentence,
        "method": section.method,
        "table": None if section.table is None else section.table.to_dict("records"),
        "second_table": None if section.by_class is None else section.by_class.to_dict("records"),
    }


def finished_comparison(analysis: "Analysis") -> "Comparison":
    from wardlight.core.validation.leaderboard import failure_notes  # it loads scikit-learn

    if comparison := analysis.comparison().get():
        return comparison
    failures = failure_notes(analysis.results(analysis.finished(analysis.lineup)).get())
    raise WardlightError(f"No model could be fitted. {failures[0]}")


def of_comparison(analysis: "Analysis") -> dict[str, Any]:
    """Of an analysis that has run its line-up."""
    comparison, rivals = finished_comparison(analysis), analysis.rivals().get()

    def identify(label: str, recipe: Recipe) -> dict[str, Any]:
        return {"name": recipe.model, "label": label, "settings": dict(recipe.settings)}

    def describe(result: "RankedResult") -> dict[str, Any]:
        evaluation, threshold = result.evaluation, analysis.threshold
        return identify(result.label, evaluation.recipe) | {
            "scaling": None if result.is_rival else evaluation.recipe.scaling,
            "metrics": evaluation.metrics(threshold),
            "confusion": evaluation.confusion(threshold),
            "minus_best": result.behind,
            "clearly_behind": result.is_clearly_behind,
            "seconds": evaluation.seconds,
        }

    ranking = {each.evaluation.recipe: each for each in comparison.ranking}
    as_given = [describe(ranking[rival.recipe]) for rival in rivals]
    findings = comparison.findings(analysis.cohort.confirmed)
    summary = [comparison.headline(), comparison.caution(), *findings]
    rivals_notes = (Note(None, text) for rival in rivals for text in rival.notes)
    return {
        "question": analysis.cohort.question,
        "patients": analysis.cohort.sample.patient_count,
        "patients_compared": comparison.best.evaluation.held_out.patient_count,
        "validation": analysis.study().get().splits.description,
        "ranked_by": comparison.metric,
        "best": comparison.best.label,
        "clear_winner": comparison.has_clear_winner,
        "corrected": comparison.corrected,
        "summary": [sentence for sentence in summary if sentence],
        "models": [describe(result) for result in comparison.models],
        "rival": next(iter(as_given), None),
        "rivals": as_given,
        "practice": of_practice(analysis, comparison.best.evaluation.recipe),
        "failed": [
            identify(each.candidate.label, each.candidate.recipe) | {"reason": each.failure}
            for each in analysis.results(analysis.finished(analysis.lineup)).get()
            if each.failure
        ],
        "notes": [*analysis.notes(comparison.best.evaluation.recipe).get(), *rivals_notes],
    }


def of_practice(analysis: "Analysis", recipe: Recipe) -> list[dict[str, Any]]:
    if not analysis.rival_names:
        return []
    from wardlight.core.report import practice_sections as words  # Plotly is slow to load

    return [
        {
            "rival": test.rival.column,
            "cut_off": test.use.cut_off or None,
            "summary": words.answer(test),
            "cautions": words.cautions(test),
            "left_out": len(test.left_out),
            "metrics": test.metrics,
            "minus_practice": test.minus_practice,
            "at_equal_alarms": test.counts,
            "on_everyone": test.on_everyone,
            "as_it_stands": test.stated_metrics,
        }
        for test in analysis.practice(recipe).get()
    ]


def of_external(external: "External", done: "Recalibration | None" = None) -> dict[str, Any]:
    sample, card = external.sample, external.saved.card
    first = first_notes(external.saved.schema.choices)
    return {
        "question": descriptions.question(external.saved),
        "patients": sample.patient_count,
        "events": sample.event_count,
        "threshold": card.threshold,
        "confusion": external.confusion,
        "metrics": external.metrics,
        **_by_class(external.predictions, card.threshold),
        "predictive_values": at_cut(external.predictions, card.threshold),
        "calibration": calibration_of(external.predictions),
        "development": card.development.metrics,
        "verdict": external.findings,
        "notes": [*first, *(Note(None, text) for text in external.notes)],
        "recalibration": done
        and {
            "intercept": done.line.intercept,
            "slope": done.line.slope,
            "shifts": done.line.shifts,
            "cross_validated": overall_metrics(done.cross_validated),
            "threshold": done.saved.card.threshold,
            "confusion": done.after.confusion,
            "verdict": done.saved.card.verdict,
        },
    }


def triage_notes(triage: TriageList) -> list[str]:
    """The list's headline, and all that should be read beside it."""
    saved = triage.ward.saved
    lines = [note.text for note in first_notes(saved.schema.choices)]
    lines += [triage.headline(), descriptions.question(saved), *triage.notes()]
    lines.append(descriptions.interval_note(saved))
    lines += [
        f"{triage.band_names[band]}, {descriptions.band_range(saved.outcome, triage.bands, band)}: "
        f"{triage.counts[band]:,}. {descriptions.band_record(saved, triage.bands, band)}"
        for band in RANKED
    ]
    lines.append(descriptions.caught(saved, triage.bands))
    lines += [*descriptions.provenance(saved), *descriptions.warnings(saved)]
    return [line for line in lines if line]

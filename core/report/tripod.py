"""The TRIPOD+AI items (BMJ 2024; doi 10.1136/bmj-2023-078378), and where a report meets each."""

from dataclasses import dataclass

AUTHOR = ""
# Of the items that a report meets only in part.
_REMAINING = {
    "7": "checks made before this file, and whether they were alike across social groups",
    "9a": "why these predictors, and any that were ruled out beforehand",
    "10": "how the size of the study was arrived at",
    "11": "why values were missing, and why rows were left out",
    "12c": "why this type of model",
    "14": "which groups fairness concerns, what was done for it, and why",
    "15": "why this threshold, if there is one",
    "16": "differences in setting, eligibility and definitions",
    "18f": "where the command and the analysis file are shared",
    "20a": "the patients who never reached this file, and the length of follow-up",
    "20b": "key dates and treatments",
    "22": "where the model is shared, and on what terms",
    "23a": "the same for each key subgroup, from the check of subgroups",
}


@dataclass(frozen=True)
class Item:
    number: str
    topic: str  # a short paraphrase; the checklist has the full wording
    answer: str  # AUTHOR where only the author knows
    remaining: str = ""  # what the author must add to an answer

    @property
    def needs_author(self) -> bool:
        return bool(self.remaining) or not self.answer


def tripod_items(
    imbalance: str, subgroups: bool, sites: bool, external: bool, recalibrated: bool, printed: bool
) -> tuple[Item, ...]:
    def if_run(was_run: bool, section: str, what: str) -> str:
        return f"See {section}." if was_run else f"Not done: no {what} was run."

    by_site = if_run(sites, "Checks", "check of sites or periods")
    beside = if_run(external, "External validation", "external validation")
    updated = if_run(recalibrated, "Recalibration", "recalibration")
    items = (
        ("1", "Title", AUTHOR),
        ("2", "Abstract", AUTHOR),
        ("3a", "Clinical context, and why a model is needed", AUTHOR),
        ("3b", "Target population, purpose and users", AUTHOR),
        ("3c", "Known health inequalities", AUTHOR),
        ("4", "Objectives", AUTHOR),
        ("5a", "Sources of data", AUTHOR),
        ("5b", "Dates of recruitment and follow-up", AUTHOR),
        ("6a", "Setting and centres", AUTHOR),
        ("6b", "Eligibility", AUTHOR),
        ("6c", "Treatments received", AUTHOR),
        ("7", "Preparation of the data", "See Methods: Data."),
        ("8a", "Definition and timing of the outcome", AUTHOR),
        ("8b", "Who assessed the outcome", AUTHOR),
        ("8c", "Blinding of the outcome's assessment", AUTHOR),
        ("9a", "Candidate predictors", "See Methods: Outcome and predictors."),
        ("9b", "How and when predictors were measured", AUTHOR),
        ("9c", "Who assessed the predictors", AUTHOR),
        ("10", "Sample size", "See Verdict, for Riley's criteria."),
        ("11", "Missing data", "See Methods: Preparation, and Table 1."),
        ("12a", "How the data were split", "See Methods: Validation."),
        ("12b", "Handling of predictors", "See Methods: Preparation."),
        ("12c", "Type of model, tuning and internal validation", "See Methods: Model."),
        ("12d", "Differences between sites: method", by_site),
        ("12e", "Measures of performance", "See Performance."),
        ("12f", "Updating: method", updated),
        ("12g", "How predictions were calculated", "See Reproducing this report."),
        ("13", "Imbalance between the outcomes", imbalance),
        ("14", "Fairness", if_run(subgroups, "Checks", "check of subgroups")),
        ("15", "The model's output and thresholds", "See Methods: Output."),
        ("16", "How the evaluation data differ from the development data", beside),
        ("17", "Ethical approval and consent", AUTHOR),
        ("18a", "Funding", AUTHOR),
        ("18b", "Conflicts of interest", AUTHOR),
        ("18c", "Protocol", AUTHOR),
        ("18d", "Registration", AUTHOR),
        ("18e", "Sharing of data", AUTHOR),
        ("18f", "Sharing of code", "See Reproducing this report."),
        ("19", "Involvement of patients and the public", AUTHOR),
        ("20a", "Flow of patients", "See Patients."),
        ("20b", "Characteristics of patients", "See Table 1."),
        ("20c", "The evaluation cohort beside the development cohort", beside),
        ("21", "Patients and events in each analysis", "See Patients, and Methods: Validation."),
        ("22", "The full model", "See The model." if printed else "It is a saved model's file."),
        ("23a", "Performance, with intervals", "See Performance."),
        ("23b", "Differences between sites: results", by_site),
        ("24", "Updating: results", updated),
        ("25", "Interpretation", AUTHOR),
        ("26", "Limitations", AUTHOR),
        (
            "27a",
            "Poor or missing inputs in use",
            "Missing values are filled as in development. Triage flags unreadable and unusual "
            "values, and sets a patient with too few aside to be assessed by hand.",
        ),
        ("27b", "What users must do and know", AUTHOR),
        ("27c", "Next steps", AUTHOR),
    )
    return tuple(Item(*item, _REMAINING.get(item[0], "")) for item in items)

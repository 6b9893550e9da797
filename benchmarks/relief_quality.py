"""How good is Relief's ranking? On real cohorts, on pure interactions, and on pure noise."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.metrics import r2_score, roc_auc_score

from benchmarks.binary_cohorts import SOURCES, load
from benchmarks.harness import print_markdown
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature, Outcome, OutcomeKind
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.preparation import impute
from wardlight.core.fitting.training_set import TrainingSet, ranked, select
from wardlight.core.models.catalogue import BASELINE
from wardlight.core.recipe import Recipe
from wardlight.core.relief import CLASSIC_RELIEF
from wardlight.core.validation.splits import Validation, make_splits

KEPT = 5
RUNS = 1_000
INTERACTION_RUNS = 100
# For RReliefF: a measurement of each cohort, to be predicted from its other columns.
AMOUNTS = (
    ("tongji", "Lactate dehydrogenase"),
    ("heart_failure", "Ejection_Fraction"),
    ("ovarian", "ALB"),
    ("ktas", "SBP"),
    ("hcv", "CHE"),
    ("cleveland", "Column 8"),
    ("ctg", "ASTV"),
)
_GAPS = [np.nan] * 7 + [1] * 3
Draw = Callable[[np.random.Generator, int], Floats]
# Each kind of column, with its number of levels if it is a category.
COLUMNS: dict[str, tuple[Draw, int]] = {
    "Normal": (lambda random, n: random.normal(size=n), 0),
    "Skewed": (lambda random, n: random.lognormal(0, 1.5, n), 0),
    "Count": (lambda random, n: random.poisson(0.7, n), 0),
    "70% missing": (
        lambda random, n: random.random(n) * random.choice(_GAPS, n),
        0,
    ),
    "Yes/no": (lambda random, n: random.random(n) < 0.5, 2),
    "Rare yes": (lambda random, n: random.random(n) < 0.05, 2),
    "3 levels": (lambda random, n: random.integers(0, 3, n), 3),
    "12 levels": (lambda random, n: random.integers(0, 12, n), 12),
}


def each_alone(training: TrainingSet) -> Floats:
    """How far each column's own AUROC is from a half; or its Spearman correlation from zero."""
    X = rankdata(impute(training.X, training.typical()), axis=0)
    y = rankdata(training.y)
    covariance = np.abs((y - y.mean()) @ X)
    return (
        covariance if training.outcome.kind == "binary" else covariance / np.maximum(X.std(0), 1e-9)
    )


RANKINGS: dict[str, Callable[[TrainingSet], Floats]] = {
    "On ranks": TrainingSet.relief,
    "Classic": lambda training: training.relief(CLASSIC_RELIEF),
    "Each column alone": each_alone,
}


def held_out(sample: Dataset) -> Floats:
    """For each ranking, plain regression's mean AUROC or R² on the top features of each fold."""
    kind, scores = sample.outcome.kind, []
    measure = roc_auc_score if kind == "binary" else r2_score
    for split in make_splits(sample, Validation(folds=5, repeats=5)).each:
        rows = split.training(len(sample))
        training = TrainingSet(sample, rows)
        for weigh in RANKINGS.values():
            kept = select(weigh(training), KEPT)
            features = tuple(sample.features[index] for index in kept)
            top = Dataset(sample.X[:, kept], sample.y, sample.patients, features, sample.outcome)
            model = fit(Recipe.of(BASELINE[kind], kind), TrainingSet(top, rows)).model
            scores.append(measure(top.y[split.test], model.predict(top.X[split.test])))
    return np.reshape(scores, (-1, len(RANKINGS))).mean(axis=0)


def predicting(sample: Dataset, column: str) -> Dataset:
    place = [feature.name for feature in sample.features].index(column)
    X, y = np.delete(sample.X, place, axis=1), sample.X[:, place]
    features = sample.features[:place] + sample.features[place + 1 :]
    return Dataset(X, y, sample.patients, features, Outcome(column, "continuous")).take(
        ~np.isnan(y)
    )


def cohort_rows(samples: dict[str, Dataset]) -> Iterator[list[str]]:
    results = []
    for name, sample in samples.items():
        if len(sample.features) > KEPT:
            results.append(held_out(sample))
            yield [name, *(f"{score:.3f}" for score in results[-1])]
    yield [f"**Mean of {len(results)}**", *(f"**{mean:.3f}**" for mean in np.mean(results, axis=0))]


def simulated(
    rows: int, kind: OutcomeKind, seed: int, signal: Callable[[Floats], Floats]
) -> TrainingSet:
    """Two columns of each kind. `signal` gives the log-odds, or the mean, from them."""
    random, columns = np.random.default_rng([rows, seed]), 2 * list(COLUMNS.values())
    X = np.column_stack([draw(random, rows) for draw, _ in columns]).astype(float)
    features = tuple(
        Feature(f"x{index}", tuple(map(str, range(levels))))
        for index, (_, levels) in enumerate(columns)
    )
    y = signal(X) + random.normal(size=rows)
    if kind == "binary":
        y = 1.0 * (random.random(rows) < expit(signal(X) - 1))
    return TrainingSet(Dataset(X, y, np.arange(rows), features, Outcome("y", kind)))


def interaction_rows() -> Iterator[list[str]]:
    def signal(X: Floats) -> Floats:
        return 2 * np.sign(X[:, 0] * np.log(X[:, 1]))

    for kind in ("binary", "continuous"):
        for rows in (150, 300, 1_000):
            cohorts = [simulated(rows, kind, seed, signal) for seed in range(INTERACTION_RUNS)]
            found = (
                np.mean([set(ranked(weigh(each))[:2]) == {0, 1} for each in cohorts])
                for weigh in RANKINGS.values()
            )
            yield [kind, f"{rows:,}", *(f"{share:.0%}" for share in found)]


def noise_rows() -> Iterator[list[str]]:
    for name in ("On ranks", "Classic"):
        for kind, rows in (("binary", 80), ("binary", 300), ("binary", 1_000), ("continuous", 300)):
            firsts = [
                RANKINGS[name](simulated(rows, kind, seed, lambda X: np.zeros(len(X)))).argmax()
                for seed in range(RUNS)
            ]
            shares = np.bincount(np.mod(firsts, len(COLUMNS)), minlength=len(COLUMNS)) / RUNS
            yield [name, kind, f"{rows:,}", *(f"{share:.0%}" for share in shares)]


def main() -> None:
    print_markdown(
        f"Held-out AUROC of logistic regression on the top {KEPT}",
        ["Cohort", *RANKINGS],
        cohort_rows({name: load(name) for name in SOURCES}),
    )
    print_markdown(
        f"Held-out R² of ridge regression on the top {KEPT}",
        ["Cohort and outcome", *RANKINGS],
        cohort_rows(
            {f"{name}: {column}": predicting(load(name), column) for name, column in AMOUNTS}
        ),
    )
    print_markdown(
        "Simulated: how often a pure interaction takes the top two places of 16",
        ["Outcome", "Patients", *RANKINGS],
        interaction_rows(),
    )
    print_markdown(
        "Simulated: which kind of column comes first when all are noise",
        ["Relief", "Outcome", "Patients", *COLUMNS],
        noise_rows(),
    )


if __name__ == "__main__":
    main()

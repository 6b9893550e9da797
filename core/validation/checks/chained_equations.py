"""Missing values drawn at random from what a patient's other findings suggest."""

import numpy as np
from scipy.special import ndtri

from wardlight.core.arrays import Floats, Ints
from wardlight.core.dataset import Dataset

ROUNDS = 5
MOST_HELPERS = 20
MOST_HELPING_LEVELS = 10


def drawn_in(sample: Dataset, rows: Ints, seed: int) -> Floats:
    """One imputation of `X`, learnt from `rows` alone and never from the outcome.

    The equations are linear in normal scores, so a skewed finding gets values that it really takes.
    A category among three or more has no score, and is drawn last by multinomial regression.
    """
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer
    from sklearn.linear_model import LogisticRegression

    X, filled = sample.X, sample.X.copy()
    gaps, random = np.isnan(X), np.random.default_rng(seed)
    seen = np.flatnonzero(~gaps[rows].all(axis=0))
    nominal = [at for at in seen if len(sample.features[at].levels) > 2]
    scales = {at: _normal_scores(X[rows, at]) for at in seen if at not in nominal}
    scores = [np.where(gaps[:, at], np.nan, np.interp(X[:, at], *scales[at])) for at in scales]
    marks = [X[:, at] == level for at in nominal for level in _commonest(X[rows, at])]
    sources = np.array([*scales, *(at for at in nominal for _ in _commonest(X[rows, at]))])
    if len(seen) < 2:
        return filled
    inputs = np.column_stack([*scores, *marks]).astype(np.float64)
    imputer = IterativeImputer(
        sample_posterior=True,
        max_iter=ROUNDS,
        n_nearest_features=MOST_HELPERS,
        skip_complete=True,
        random_state=seed,
    )
    others = np.setdiff1d(np.arange(len(X)), rows)
    inputs[rows] = imputer.fit_transform(inputs[rows])
    inputs[others] = imputer.transform(inputs[others])
    for drawn, (at, (values, normal)) in zip(inputs.T, scales.items(), strict=False):
        nearest = np.searchsorted((normal[1:] + normal[:-1]) / 2, drawn[gaps[:, at]])
        filled[gaps[:, at], at] = values[nearest]
    for at in nominal:
        known = rows[~gaps[rows, at]]
        if gaps[:, at].any() and len(np.unique(X[known, at])) > 1:
            helpers = inputs[:, sources != at]
            model = LogisticRegression(max_iter=1000).fit(helpers[known], X[known, at])
            chances = model.predict_proba(helpers[gaps[:, at]])
            filled[gaps[:, at], at] = model.classes_[random.multinomial(1, chances).argmax(axis=1)]
    return filled


def _normal_scores(column: Floats) -> tuple[Floats, Floats]:
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return values, ndtri((counts.cumsum() - counts / 2) / counts.sum())


def _commonest(column: Floats) -> Floats:
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:MOST_HELPING_LEVELS]]

"""Every model as a scikit-learn estimator, prepared and calibrated as it is on the pages."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from wardlight.api.calls import python_call
from wardlight.api.method import DEFAULT_MODEL, MethodOptions
from wardlight.api.options import read_keywords
from wardlight.core.arrays import Floats
from wardlight.core.dataset import Dataset, Feature, Outcome, OutcomeKind
from wardlight.core.errors import WardlightError
from wardlight.core.fitting.fit import fit
from wardlight.core.fitting.training_set import Selection, TrainingSet
from wardlight.core.models.entry import Scaling, Value
from wardlight.core.recipe import Recipe
from wardlight.core.relief import DEFAULT_RELIEF, Algorithm, Relief

_NUMBERS_OR_GAPS = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}


class _Estimator(BaseEstimator):
    _kind: ClassVar[OutcomeKind]

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        *,
        features: Selection = "all",
        scaling: Scaling | None = None,
        relief: Algorithm = DEFAULT_RELIEF.algorithm,
        neighbours: int | None = None,
        random_state: int | None = 0,
        **settings: Value,
    ) -> None:
        self.model = model
        self.features = features
        self.scaling = scaling
        self.relief = relief
        self.neighbours = neighbours
        self.random_state = random_state
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: Any) -> Self:
        """Which settings there are depends on the model, so `fit` checks them."""
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        super().set_params(**own)
        self._settings = self._settings | params
        return self

    def _fit(self, X: Floats, y: Floats, patients: Any) -> Self:
        check_consistent_length(y, patients)
        method = {
            name: getattr(self, name) for name in ("features", "scaling", "relief", "neighbours")
        }
        given = read_keywords(method | {"seed": self.random_state}, MethodOptions)
        recipe = Recipe.of(
            self.model,
            self._kind,
            self._settings,
            given.get("scaling"),
            selection=given.get("features", "all"),
            relief=Relief(self.relief, given.get("neighbours")),
            seed=given.get("seed", 0),
        )
        whose = np.arange(len(y)) if patients is None else pd.factorize(np.asarray(patients))[0]
        features = tuple(Feature(f"x{place}") for place in range(X.shape[1]))
        dataset = Dataset(X, y, whose, features, Outcome("y", self._kind))
        self.model_ = fit(recipe, TrainingSet(dataset)).model
        return self

    @python_call()
    def _predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, reset=False, **_NUMBERS_OR_GAPS))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class Classifier(ClassifierMixin, _Estimator):
    """A model of an event, for scikit-learn. The event is the second of `classes_`.

    It takes columns of numbers, with NaN where one is missing. It imputes, selects, scales and
    calibrates on its training rows alone.

    Parameters
    ----------
    model : str
        "recommended", "logistic", "mlp", "rbf", "grnn", "svm" or "ensemble".
    features, scaling, relief, neighbours
        As the options of `wardlight train`.
    random_state : int
        The seed of every random choice.
    **settings
        The model's own, such as `kernel="rbf"`. A grid search can set them by the same names.

    Examples
    --------
    >>> svm = wardlight.Classifier("svm", kernel="rbf").fit(cohort[["age", "crp"]], cohort["died"])
    >>> risks = svm.predict_proba(today[["age", "crp"]])[:, 1]
    """

    _kind = "binary"

    @python_call()
    def fit(self, X: Any, y: Any, patients: Any = None) -> Self:
        """`patients` says whose each row is, where a patient has several."""
        X, y = validate_data(self, X, y, **_NUMBERS_OR_GAPS)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            raise WardlightError("Only binary classification is supported.")
        if len(self.classes_) < 2:
            raise WardlightError("The outcome has only one class.")
        return self._fit(X, codes.astype(np.float64), patients)

    def predict_proba(self, X: Any) -> Floats:
        """Rows × classes. The second column is the calibrated risk of the event."""
        risk = self._predict(X)
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> Any:
        """The likelier class, as scikit-learn expects. The pages flag from the event rate."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Regressor(RegressorMixin, _Estimator):
    """A model of a continuous outcome, for scikit-learn.

    Parameters
    ----------
    model : str
        "recommended", "linear", "mlp", "rbf", "grnn", "svm" or "ensemble".
    features, scaling, relief, neighbours, random_state, **settings
        As for `Classifier`.

    Examples
    --------
    >>> line = wardlight.Regressor("linear").fit(cohort[["age", "crp"]], cohort["los"])
    >>> days = line.predict(today[["age", "crp"]])
    """

    _kind = "continuous"

    @python_call()
    def fit(self, X: Any, y: Any, patients: Any = None) -> Self:
        """`patients` says whose each row is, where a patient has several."""
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2, **_NUMBERS_OR_GAPS)
        return self._fit(X, y.astype(np.float64), patients)

    def predict(self, X: Any) -> Floats:
        """In the outcome's units."""
        return self._predict(X)

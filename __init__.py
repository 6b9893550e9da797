"""Wardlight: validate a model on a table of patients, then rank today's patients by risk.

Start with `Analysis`. `load` opens a saved model or analysis, and `Classifier` and `Regressor` are
the models as scikit-learn estimators.
"""

from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Analysis",
    "Classifier",
    "Model",
    "Performance",
    "Regressor",
    "Result",
    "WardlightError",
    "audit",
    "load",
    "score",
]

if TYPE_CHECKING:
    from wardlight.api.analysis import Analysis
    from wardlight.api.audits import audit
    from wardlight.api.estimators import Classifier, Regressor
    from wardlight.api.loading import load
    from wardlight.api.model import Model
    from wardlight.api.results import Performance, Result
    from wardlight.api.scores import score
    from wardlight.core.errors import WardlightError
else:
    # Each is imported on first use, since the libraries behind them take seconds to load.
    _HOMES = {
        "Analysis": "api.analysis",
        "Classifier": "api.estimators",
        "Model": "api.model",
        "Performance": "api.results",
        "Regressor": "api.estimators",
        "Result": "api.results",
        "WardlightError": "core.errors",
        "audit": "api.audits",
        "load": "api.loading",
        "score": "api.scores",
    }

    def __getattr__(name):
        import importlib
        import warnings

        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with warnings.catch_warnings():  # those libraries add filters of their own
            globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__():
        return [*__all__, "__version__"]

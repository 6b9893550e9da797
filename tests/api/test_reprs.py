"""No object that Python can reach shows a patient's value when it is printed."""

import gc
import re
from dataclasses import is_dataclass
from types import FunctionType, ModuleType

import numpy as np
import pytest

import wardlight
from wardlight.api.matching import later_file
from wardlight.core.analysis.checks import CHECKS

# Every planted text holds QZ, and every planted number 7319. No array or table is shown at all.
PLANTED = re.compile(r"(?i:QZ)|(?<!\d)7319|array\(|dtype|\n.* rows x |Figure\(")


def planted(frame):
    count = len(frame)
    return frame.assign(
        mrn=[f"QZ{n:04}" for n in range(count)],
        surname=[f"Qz{'abcdefghij'[n % 10]}" for n in range(count)],
        ferritin=7319 + frame["crp"] / 1000,
        lactate=["QZ clotted", "<7319", *(1 + frame["spo2"][2:] / 50)],
        sodium=[73190, *np.linspace(130, 145, count - 1).round()],
        ward=["QZ annex", *(["North", "South"] * count)[: count - 1]],
    )


def reachable(*roots):
    """Wardlight's own objects, through attributes, containers and caches."""
    seen, waiting = {}, list(roots)
    while waiting:
        each = waiting.pop()
        if id(each) in seen or isinstance(each, type | ModuleType | FunctionType):
            continue
        seen[id(each)] = each
        is_ours = type(each).__module__.startswith("wardlight.")
        if is_ours:
            yield each
        if is_ours or isinstance(each, dict | list | tuple | set | frozenset):
            waiting += gc.get_referents(each)


@pytest.mark.parametrize(("outcome", "model"), [("died", "recommended"), ("los", "grnn")])
@pytest.mark.slow
def test_no_repr_holds_a_planted_value(names, outcome, model):
    cohort, other, today = (planted(names[name]) for name in ("cohort", "other", "today"))
    question = {"continuous": outcome == "los", "filter": "mrn!=QZ0007", "folds": 2}
    analysis = wardlight.Analysis(cohort, outcome, **question, include="surname", worse="high")
    fitted = analysis.fit(model)
    plain = "linear" if outcome == "los" else "logistic"
    result = analysis.evaluate(plain)
    results = [result, result.summary, analysis.compare([plain], rival="ferritin")]
    results += [analysis.check(name, plain, by="sex") for name in CHECKS]
    results += [analysis.check("subgroups", plain, by="surname"), analysis.validate(other, plain)]
    results += [
        fitted.recalibrate(other),
        wardlight.Regressor("grnn").fit(today[["crp"]], today.age),
    ]
    later = later_file(fitted._saved, today, {"recode": ["ward=QZ annex:North"]})
    triage = later.triage_list(analysis._core.bands).get()
    triage.scored.explain(triage.order)
    found = list(reachable(analysis, fitted, results, later, triage, triage.lines(triage.order)))

    kinds = {type(each).__name__ for each in found if is_dataclass(each)}
    assert {"Table", "Cohort", "Evaluation", "OddCell", "Filter", "Stability", "Line"} <= kinds
    leaking = {type(each) for each in found if PLANTED.search(repr(each))}
    assert not leaking, sorted(each.__name__ for each in leaking)

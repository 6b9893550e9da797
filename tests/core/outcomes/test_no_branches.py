"""Nothing outside a kind's own modules asks which kind of outcome it has."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from wardlight.core.outcomes import OUTCOME_TYPES
from wardlight.core.validation.metrics import METRICS

ROOT = Path(__file__).parents[3]
KINDS = {*OUTCOME_TYPES, *(each.__name__ for each in OUTCOME_TYPES.values())}
# Names of a kind, or of what only one kind has.
TELLING = {*KINDS, *METRICS, "severity", "updrs", "ReliefF", "RReliefF"}
ABSENT_FOR_SOME = re.compile(r"\b(cut|confusion|event_count|(flow|trial)\.events|card\.threshold)$")
CAPABILITIES = {"has_threshold", "has_trade_off", "is_risk", "is_reversible"}

ALLOWED = (
    "core/outcomes/",
    "core/report/views/",
    # Where the user states the kind, or their choice is spelled back to them.
    "pages/cohort/kinds/",
    "pages/cohort/steps/outcome.py",
    "api/cohort.py",
    # The statistics and figures of an event, which only its kind calls.
    "core/figures/performance.py",
    "core/fitting/calibrator.py",
    "core/validation/calibration.py",
    "core/validation/concordance.py",
    "core/validation/confusion.py",
    "core/validation/curves.py",
    "core/validation/metrics.py",
)


def _names(node):
    """The constants and classes that it is, or that it lists."""
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return set().union(*map(_names, node.elts))
    if isinstance(node, ast.Name):
        return {node.id} if node.id.istitle() else set()
    return {node.value} if isinstance(node, ast.Constant) else set()


def _asks(node):
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.arg(arg=name):
            return bool(re.fullmatch(r"_?is_(binary|continuous)", name))
        case ast.MatchValue(value=value) | ast.MatchClass(cls=value):
            return bool(_names(value) & KINDS)
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, classes]):
            return bool(_names(classes) & KINDS)
        case ast.Compare(left=left, ops=[operator, *_], comparators=[right, *_]):
            subject = ast.unparse(left.value if isinstance(left, ast.NamedExpr) else left)
            if isinstance(operator, ast.Is | ast.IsNot):
                return _names(right) == {None} and bool(ABSENT_FOR_SOME.search(subject))
            is_outcome = re.search(r"(^|\.)y$", subject) and isinstance(
                operator, ast.Eq | ast.NotEq
            )
            return bool((_names(left) | _names(right)) & TELLING) or (
                bool(is_outcome) and bool(_names(right) & {0, 1})
            )
    return False


def questions(source):
    return [f"{n.lineno}: {ast.unparse(n)}" for n in ast.walk(ast.parse(source)) if _asks(n)]


def sources():
    """Lessons are left out: each teaches one kind, and builds its own patients."""
    for folder in ("core", "pages", "commands", "api"):
        for path in sorted((ROOT / folder).rglob("*.py")):
            if not (name := path.relative_to(ROOT).as_posix()).startswith(ALLOWED):
                yield name, path.read_text(encoding="utf-8")


def test_nothing_asks_which_kind_it_has():
    found = [f"{name}:{each}" for name, source in sources() for each in questions(source)]
    assert not found, "Move each branch into `OutcomeType` or `OutcomeView`."


def test_a_capability_is_asked_in_a_few_places_only():
    asked = Counter(
        node.attr
        for _, source in sources()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and node.attr in CAPABILITIES
    )
    assert asked.keys() == CAPABILITIES
    assert asked.total() <= 18, "One more may be a kind's own branch under another name."


@pytest.mark.parametrize(
    "source",
    [
        "outcome.is_binary",
        "def f(is_binary): ...",
        "kind != 'continuous'",
        "outcome.kind in ('binary',)",
        "isinstance(outcome.type, Binary)",
        "match kind:\n case 'binary': ...",
        "cut is not None",
        "(cut := card.threshold) is None",
        "'auroc' in metrics",
        "preset.paper == 'severity'",
        "sample.y == 1",
    ],
)
def test_each_way_of_asking_is_seen(source):
    assert questions(source)

"""Work on an untouched example is done once for all visitors. Nothing else is ever shared."""

from typing import Any

from wardlight.core.analysis.derived import Cache, Derived, Watcher, by_value
from wardlight.core.analysis.source import Source
from wardlight.core.intake.table import NO_OVERRIDES
from wardlight.core.recipe import Recipe
from wardlight.core.relief.method import Relief
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.splits import Validation
from wardlight.data.examples import EXAMPLES

# What a visitor may change and still share: settings of the method, which hold nobody's data.
_SETTINGS = (Recipe, Validation, Relief, Threshold, Published, Watcher, int)
_SELECTIONS = ("all", "relief")
# The first two bear today's date. An attempt holds any failure, such as a lack of memory.
_NEVER_SHARED = {"build_saved_model", "build_report", "_attempt"}

_sources: dict[str, Source] = {}
_caches = {key: Cache() for key in EXAMPLES}


def example_source(key: str) -> Source:
    if key not in _sources:
        example = EXAMPLES[key]
        source = Source(example.file.name, example.file.content(), example.title, key)
        _sources.setdefault(key, source)
    return _sources[key]


def common_cache(derived: Derived[Any]) -> Cache | None:
    """The example's own cache, if all that `derived` comes from is that example or a setting."""
    steps, given = derived.lineage()
    key = next((each.example for each in given if isinstance(each, Source)), "")
    if key not in _sources or any(step.__name__ in _NEVER_SHARED for step in steps):
        return None
    source, choices = _sources[key], EXAMPLES[key].choices
    public = set(map(by_value, (source, source.title, choices, NO_OVERRIDES, (), *_SELECTIONS)))
    is_public = all(isinstance(each, _SETTINGS) or by_value(each) in public for each in given)
    return _caches[key] if is_public else None

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from wardlight.core.analysis.derived import Cache
from wardlight.core.analysis.source import Source
from wardlight.core.errors import WardlightError
from wardlight.core.validation.splits import Validation
from wardlight.core.validation.study import Study
from wardlight.data.examples import EXAMPLES
from wardlight.pages.shared import examples
from wardlight.pages.shared.state import opening_analysis

EXAMPLE = EXAMPLES["simulated"]


@pytest.fixture(autouse=True)
def common(monkeypatch):
    monkeypatch.setenv("WARDLIGHT_EXAMPLE", "simulated")
    monkeypatch.setitem(examples._caches, "simulated", Cache())
    return examples._caches["simulated"]


def held(cache):
    return {key for kept in cache._kept.values() for key in kept}


def test_a_class_on_one_example_fits_each_fold_once(monkeypatch):
    tested, test = [], Study._test
    monkeypatch.setattr(Study, "_test", lambda *given: tested.append(given[2]) or test(*given))
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: opening_analysis().evaluation().get(), range(8)))
    assert sorted(tested) == list(range(10))
    assert all(each is results[0] for each in results)
    other = opening_analysis().with_(validation=Validation(folds=3)).evaluation().get()
    assert other.fold.max() == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda now, file: now.with_source(Source(file.name, file.content), EXAMPLE.choices),
        # A joined file keeps the example's name.
        lambda now, file: now.with_source(
            replace(file, content=file.content.rsplit(b"\n", 3)[0]), EXAMPLE.choices
        ),
        lambda now, _: now.with_cohort(replace(EXAMPLE.choices, label="Ann's illness")),
    ],
)
def test_nothing_from_an_upload_or_typed_text_is_shared(common, change):
    opening = opening_analysis()
    before = held(common)
    changed = change(opening, opening.files.cohort).with_(validation=Validation(folds=2))
    changed.evaluation().get()
    changed.relief_weights().get()
    assert held(common) == before


@pytest.mark.slow
def test_a_ward_beside_an_example_goes_with_its_visitor(common):
    ward = Source("ward.csv", EXAMPLE.new_patients.content())
    analysis = opening_analysis().with_later("triage", ward)
    analysis.verdict().get()
    analysis.saved_model().get()
    analysis.later("triage").schema.get()
    before = held(common)
    assert len(analysis.later("triage").scored().get().assessment.predicted)
    assert held(common) == before
    with pytest.raises(WardlightError):
        analysis.cache.derive(refuse, analysis.derived_table()).get()
    left = weakref.ref(ward), weakref.ref(analysis.cache)
    del ward, analysis
    gc.collect()
    assert [each() for each in left] == [None, None]


def test_one_visitors_failure_and_tries_are_their_own(monkeypatch):
    def short_of_memory(*_):
        raise MemoryError

    first, second = opening_analysis(), opening_analysis()
    with monkeypatch.context() as patch:
        patch.setattr(Study, "_test", short_of_memory)
        [(failed, work)] = first.run(first.lineup[:1])
    assert failed.evaluation is None
    assert first.recording(work).work.compared
    assert not second.tries().get().evaluations
    [(result, _)] = second.run(second.lineup[:1])
    assert result.evaluation is not None


def refuse(table):
    raise WardlightError("No.")


@pytest.mark.slow
def test_what_bears_a_date_is_made_afresh():
    analysis = opening_analysis()
    assert examples.common_cache(analysis.evaluation())
    assert not examples.common_cache(analysis.saved_model())
    assert not examples.common_cache(analysis.report())

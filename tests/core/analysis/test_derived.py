import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from wardlight.core.analysis.derived import Cache
from wardlight.core.errors import WardlightError
from wardlight.core.intake.table import ReadOptions
from wardlight.core.work import Cancelled, cancellable, checkpoint


class Counted:
    def __init__(self, function):
        self.function, self.calls = function, 0

    def __call__(self, *arguments):
        self.calls += 1
        return self.function(*arguments)


def test_a_result_is_kept_by_the_value_of_its_arguments_even_if_they_hold_a_mapping():
    cache, kinds = Cache(), Counted(lambda options: options.of_column("a").kind)
    for kind in ("number", "category", "number"):
        options = ReadOptions().with_columns(["a"], kind=kind)
        assert cache.derive(kinds, options).get() == kind
    assert kinds.calls == 2


def test_only_the_latest_results_are_kept_and_one_outlives_its_inputs():
    cache = Cache()
    squares = [cache.derive(pow, n, 2, keep=2) for n in range(4)]
    text = cache.derive(str, squares[1])
    assert not text.is_ready
    assert text.get() == "1"
    for n in (0, 2, 0, 3):
        squares[n].get()
    assert [each.is_ready for each in squares] == [True, False, False, True]
    assert text.is_ready


def test_forgetting_an_argument_drops_all_that_followed_from_it():
    cache = Cache()
    sizes = [cache.derive(str, cache.derive(len, file)) for file in (b"first", b"second")]
    cache.gather(sizes).get()
    cache.forget(b"first")
    assert [each.is_ready for each in sizes] == [False, True]


def test_a_refusal_is_kept_and_pushes_out_no_result():
    def halve(n):
        if n % 2:
            raise WardlightError("It is odd.")
        return n // 2

    cache, halve = Cache(), Counted(halve)
    assert cache.derive(halve, 4, keep=1).get() == 2
    for _ in range(2):
        with pytest.raises(WardlightError, match="odd"):
            cache.derive(halve, 3, keep=1).get()
    assert cache.derive(halve, 3, keep=1).or_none().get() is None
    assert cache.derive(halve, 4, keep=1).get() == 2
    assert halve.calls == 2


def test_threads_share_one_result():
    together, make = threading.Barrier(4), Counted(lambda: threading.Event().wait(0.05) or [])
    cache = Cache()

    def ask(_):
        together.wait()
        return cache.derive(make).get()

    with ThreadPoolExecutor(4) as pool:
        assert len({id(result) for result in list(pool.map(ask, range(4)))}) == 1
    assert make.calls == 1


def test_cancelled_work_keeps_nothing_and_can_be_done_again():
    cancel, derived = threading.Event(), Cache().derive(lambda: checkpoint() or "done")
    cancel.set()
    with pytest.raises(Cancelled), cancellable(cancel):
        derived.get()
    assert not derived.is_ready
    assert derived.get() == "done"

import threading
from time import sleep

import pytest

from wardlight.core import work
from wardlight.core.work import Cancelled, cancellable, checkpoint, on_all_cores

EITHER_WAY = pytest.mark.parametrize("too_quick", [0, 60])


@pytest.fixture(autouse=True)
def _three_cores(monkeypatch):
    monkeypatch.setattr(work, "core_count", lambda: 3)


@EITHER_WAY
def test_results_keep_their_order_however_long_each_takes(too_quick):
    def square(number):
        sleep(0.002 * (7 - number))
        return number**2

    assert list(on_all_cores(square, range(7), too_quick=too_quick)) == [0, 1, 4, 9, 16, 25, 36]


def test_slow_work_is_done_side_by_side():
    all_three = threading.Barrier(3, timeout=60)
    places = on_all_cores(lambda _: all_three.wait(), range(3), too_quick=0.001)
    assert sorted(places) == [0, 1, 2]


def test_quick_work_stays_on_the_callers_thread_and_leaves_it_free_to_spread_more():
    _, *rest = on_all_cores(lambda _: threading.get_ident(), range(4), too_quick=60)
    assert rest == [threading.get_ident()] * 3
    assert threading.get_ident() not in on_all_cores(lambda _: threading.get_ident(), range(4))


@EITHER_WAY
def test_an_error_reaches_the_caller(too_quick):
    with pytest.raises(ZeroDivisionError):
        list(on_all_cores(lambda number: 1 / (number - 3), range(6), too_quick=too_quick))


@EITHER_WAY
def test_cancelling_reaches_the_caller(too_quick):
    cancel = threading.Event()

    def step(number):
        if number == 2:
            cancel.set()
        checkpoint()

    with cancellable(cancel), pytest.raises(Cancelled):
        list(on_all_cores(step, range(6), too_quick=too_quick))

"""Importing and calling Wardlight leaves the user's process as it was."""

import subprocess
import sys
from pathlib import Path
from threading import Event, Thread

import pytest

import wardlight
from wardlight.core.process import Borrowed

STATE = """
import csv, gc, locale, logging, os, signal, sys, warnings
import numpy, pandas, plotly.io, scipy.linalg, sklearn, threadpoolctl

threadpoolctl.threadpool_limits(2)
gc.set_threshold(900)

def state():
    return {
        "threads": [(p["filepath"], p["num_threads"]) for p in threadpoolctl.threadpool_info()],
        "warnings": (list(warnings.filters), warnings.showwarning),
        "csv": csv.field_size_limit(),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "signals": [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)],
        "sys": (list(sys.path), sys.getswitchinterval(), sys.getrecursionlimit(), sys.excepthook),
        "logging": (logging.root.level, list(logging.root.handlers), logging.root.manager.disable),
        "os": (os.getcwd(), dict(os.environ), locale.setlocale(locale.LC_ALL)),
        "random": repr(numpy.random.get_state()),
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "pandas": repr(pandas.options.d),
        "plotly": (plotly.io.templates.default, list(plotly.io.templates)),
        "sklearn": sklearn.get_config(),
    }

before = state()
"""
UNCHANGED = "\nassert not (changed := [k for k, v in state().items() if v != before[k]]), changed\n"
REFUSED = """
try:
    model.triage(today.drop(columns="crp"))
except wardlight.WardlightError:
    pass
"""


def run(code, folder):
    start = f"import sys; sys.path.append({str(Path(wardlight.__file__).parent)!r})\n"
    ended = subprocess.run([sys.executable, "-c", start + code], cwd=folder, capture_output=True)
    assert (ended.returncode, ended.stderr.decode(), ended.stdout) == (0, "", b"")


@pytest.mark.slow
def test_nothing_has_changed_after_any_part_of_the_manual(examples, tmp_path):
    from_a_file = "cohort.to_csv('a.csv', index=False); wardlight.Analysis('a.csv', 'died')"
    # The last example imports more of scikit-learn, which adds filters of its own.
    estimator = "wardlight.Regressor('svm').fit(cohort[['age']], cohort['los'])"
    parts = [*examples[:-1], from_a_file, estimator, REFUSED, ""]
    run(STATE + UNCHANGED.join(parts), tmp_path)


def test_the_import_loads_no_library_and_a_saved_model_no_scikit_learn(tmp_path):
    fixtures = Path(__file__).parents[1] / "core" / "triage" / "fixtures"
    code = f"""
import wardlight
assert not {{"numpy", "pandas"}} & sys.modules.keys()
assert "Analysis" in dir(wardlight)
model = wardlight.load({str(fixtures / "linear.wardlight")!r})
assert len(model.triage({str(fixtures / "simulated_ward.csv")!r})) == 12
assert not {{"sklearn", "numba", "plotly", "streamlit"}} & sys.modules.keys()
"""
    run(code, tmp_path)


def test_one_thread_holds_for_scipys_algebra_though_it_is_imported_later(tmp_path):
    code = """
import os
os.environ["OPENBLAS_NUM_THREADS"] = "2"
import threadpoolctl, wardlight
from wardlight.core.process import numerical_settings
with numerical_settings:
    import scipy.linalg
    pools = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
assert {pool["num_threads"] for pool in pools} == {1}
"""
    run(code, tmp_path)


def test_a_setting_lasts_until_the_last_of_several_threads_is_done():
    log, entered, may_leave = [], Event(), Event()

    @Borrowed
    def setting():
        log.append("set")
        yield
        log.append("undone")

    thread = Thread(target=setting(lambda: (entered.set(), may_leave.wait())))
    with setting:
        thread.start()
        entered.wait()
    while_it_runs = log.copy()
    may_leave.set()
    thread.join()
    assert (while_it_runs, log) == (["set"], ["set", "undone"])

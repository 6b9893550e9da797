"""After any sequence of changes, nothing is stale and no choice that still applies is lost."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.wards import as_csv, patients
from wardlight.api.report import train_command
from wardlight.core.analysis import dictionaries
from wardlight.core.analysis.analysis import Analysis
from wardlight.core.analysis.choices import Choices, Work
from wardlight.core.analysis.source import Files, Source
from wardlight.core.errors import WardlightError
from wardlight.core.intake.choices import CohortChoices, Filter
from wardlight.core.relief import Relief
from wardlight.core.report.render import render
from wardlight.core.storage import model_file
from wardlight.core.storage.spreadsheet import to_csv
from wardlight.core.triage import export
from wardlight.core.triage.bands import BandRule
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.sample_size import Published
from wardlight.core.validation.splits import Validation

FINDINGS = ("age", "crp", "saturation")
OUTCOMES = ("status", "days")


def source(name, count, seed):
    frame = patients(count, seed)[[*FINDINGS, *OUTCOMES]]
    frame.loc[::9, "age"] = 71
    # A family shares its status, or its event would precede a late prediction and leave it out.
    frame = frame.sort_values("status", kind="stable")
    frame = frame.assign(family_id=np.arange(count) // 2, day=np.arange(count) % 2)
    return Source(name, as_csv(frame))


COHORT, OTHER, WARD = source("a.csv", 60, 0), source("b.csv", 50, 1), source("c.csv", 8, 2)


def results(analysis):
    """Every result and download, as values that can be compared."""

    def comparison():
        found = analysis.comparison().get()
        return found and (found.headline(), found.findings(), [r.behind for r in found.ranking])

    def later(role, get):
        return lambda: (file := analysis.later(role)) and get(file)

    wanted = {
        "evaluation": lambda: dictionaries.of_evaluation(analysis),
        "relief": lambda: analysis.relief_weights().get().tolist(),
        "comparison": comparison,
        "model file": lambda: model_file.to_bytes(analysis.saved_model().get(), True),
        "external": later("external", lambda f: dictionaries.of_external(f.validation().get())),
        "list": later(
            "triage",
            lambda f: to_csv(export.list_table(f.triage_list(analysis.bands).get(), False)),
        ),
        "report": lambda: render(analysis.report().get(), train_command(analysis)),
    }
    found = {}
    with patch("wardlight.core.report.render.get_plotlyjs", str), np.printoptions(threshold=10**6):
        for name, get in wanted.items():
            try:
                found[name] = repr(get())
            except WardlightError as error:
                found[name] = f"Refused: {error}"
    return found


def has_cohort(user):
    return not user.analysis.problem


class User(RuleBasedStateMachine):
    """Beside the analysis, it keeps its own plain record of what it has chosen."""

    @initialize()
    def start(self):
        cohort = CohortChoices("status", ("Died",), exclude=(*OUTCOMES, "day"), patient="")
        choices = Choices(cohort=cohort, validation=Validation(folds=2), lineup="pinned")
        self.analysis = Analysis(Files(COHORT, OTHER, WARD), choices)
        self.events = {"status": ("Died",), "days": ()}
        self.ticked, self.confirmed, self.tries = set(FINDINGS), set(), set()
        self.thresholds, self.published, self.capacities = {}, {}, {}
        self.pins, self.penalties = defaultdict(set), {}
        self.code_given, self.oldest = False, 125

    @property
    def question(self):
        outcome = self.analysis.choices.cohort.outcome
        return outcome, self.events[outcome]

    def key_of(self, name):
        return self.analysis.table.column(name).key

    def name_of(self, key):
        return next(column.name for column in self.analysis.table.columns if column.key == key)

    def change_cohort(self, **changes):
        self.analysis = self.analysis.with_cohort(replace(self.analysis.choices.cohort, **changes))

    @rule()
    def predict_the_other_outcome(self):
        self.analysis = self.analysis.with_outcome(OUTCOMES[self.question[0] == OUTCOMES[0]])

    @precondition(lambda self: self.question[0] == "status")
    @rule()
    def swap_the_event(self):
        self.events["status"] = ("Lived",) if self.events["status"] == ("Died",) else ("Died",)
        self.change_cohort(events=self.events["status"])

    @rule(keys=st.sets(st.sampled_from(FINDINGS)))
    def tick(self, keys):
        self.ticked = keys
        self.analysis = self.analysis.with_predictors({self.name_of(key) for key in keys})

    @rule(
        stay=st.sampled_from(["", "day"]),
        reduction=st.sampled_from(["rows", "first-row", "last"]),
    )
    def join_rows_and_choose_the_moment(self, stay, reduction):
        joined = {"patient": "family_id", "trust_patient": True, "time": "" if stay else "day"}
        self.change_cohort(**joined, stay=stay, reduction=reduction)

    @rule()
    def filter_or_stop(self):
        rule = Filter("saturation", ">", "89")
        self.change_cohort(filters=() if self.analysis.choices.cohort.filters else (rule,))

    @rule(name=st.sampled_from([None, "CRP (mg/L)"]), header_row=st.sampled_from([None, 1]))
    def read_again(self, name, header_row):
        reading = self.analysis.choices.reading.with_columns(["crp"], name=name)
        self.analysis = self.analysis.with_reading(replace(reading, header_row=header_row))

    @rule()
    def give_a_code_or_withdraw_it(self):
        self.code_given = not self.code_given
        codes = ("71",) if self.code_given else ()
        reading = self.analysis.choices.reading.with_columns(["age"], missing_codes=codes)
        self.analysis = self.analysis.with_reading(reading)

    @rule(oldest=st.sampled_from([None, 80.0]), unit=st.sampled_from([None, "crp:mg/L", "none"]))
    def correct_the_measurements(self, oldest, unit):
        self.oldest = oldest or 125
        reading = self.analysis.choices.reading.with_columns(["crp"], measure=unit)
        reading = reading.with_columns(["age"], possible=oldest and (None, oldest))
        self.analysis = self.analysis.with_reading(reading)

    @rule(folds=st.integers(2, 3), seed=st.integers(0, 1))
    def validate(self, folds, seed):
        self.analysis = self.analysis.with_(validation=Validation(folds=folds, seed=seed))

    @rule(selection=st.sampled_from(["all", 1]), algorithm=st.sampled_from(["ranks", "classic"]))
    def select(self, selection, algorithm):
        self.analysis = self.analysis.with_selection(selection).with_relief(Relief(algorithm))

    @rule(role=st.sampled_from(["external", "triage"]), left_out=st.sets(st.just("age")))
    def decide_about_a_later_file(self, role, left_out):
        choices = getattr(self.analysis.choices, role).fixed(left_out=frozenset(left_out))
        self.analysis = self.analysis.with_(**{role: choices}, recalibrate=bool(left_out))

    @precondition(has_cohort)
    @rule()
    def confirm(self):
        self.confirmed |= self.ticked
        self.analysis = self.analysis.confirming()

    @precondition(lambda self: has_cohort(self) and self.question[0] == "status")
    @rule(threshold=st.sampled_from([Threshold(0.2), Threshold(sensitivity=0.9)]))
    def move_the_threshold(self, threshold):
        self.thresholds[self.question] = threshold
        self.analysis = self.analysis.with_threshold(threshold)

    @precondition(has_cohort)
    @rule(r2=st.sampled_from([0.1, 0.3]), capacity=st.integers(1, 3))
    def enter_a_published_figure_and_a_capacity(self, r2, capacity):
        self.published[self.question], self.capacities[self.question] = r2, capacity
        self.analysis = self.analysis.with_published(Published(r2))
        self.analysis = self.analysis.with_bands(BandRule(capacity=capacity))

    @precondition(has_cohort)
    @rule(penalty=st.sampled_from([1.0, 100.0]))
    def tune_pin_and_compare(self, penalty):
        analysis = self.analysis.with_setting(self.analysis.recipe.model, "penalty", penalty)
        self.penalties[analysis.kind] = penalty
        self.pins[analysis.kind].add(penalty)
        analysis = analysis.with_pinned(*analysis.pinned, analysis.recipe)
        self.analysis = analysis.with_(rivals=("saturation",)).comparing()

    @precondition(has_cohort)
    @rule(name=st.sampled_from(["subgroups", "importance"]))
    def check(self, name):
        self.analysis = self.analysis.checking(name, "age")

    @invariant()
    def no_choice_is_lost(self):
        analysis = self.analysis
        assert ("71" in analysis.table.column("age").missing_codes) == self.code_given
        assert analysis.table.column("age").measure.high == self.oldest
        assert bool(analysis.problem) == (not self.ticked)
        if analysis.problem:
            return
        cohort = analysis.cohort
        assert {self.key_of(each.name) for each in cohort.sample.features} == self.ticked
        assert cohort.choices.events == self.question[1]
        assert cohort.confirmed == (self.ticked <= self.confirmed)
        assert analysis.threshold == self.thresholds.get(self.question, Threshold())
        assert analysis.published.r2 == self.published.get(self.question)
        assert analysis.bands.capacity == self.capacities.get(self.question)
        assert dict(analysis.recipe.settings)["penalty"] == self.penalties.get(analysis.kind)
        assert {dict(pin.settings)["penalty"] for pin in analysis.pinned} == self.pins[
            analysis.kind
        ]

        analysis = self.analysis = analysis.recording(Work(tried=(analysis.recipe,)))
        self.tries |= {(analysis.folds_id, r) for r in (analysis.recipe, *analysis.work.compared)}
        tries = analysis.tries().get()
        assert len(tries.evaluations) + tries.elsewhere == len(self.tries)

    @invariant()
    def nothing_is_stale(self):
        if self.analysis.problem:
            return
        choices = msgspec.json.decode(msgspec.json.encode(self.analysis.choices), type=Choices)
        assert hash(choices) == hash(self.analysis.choices)
        lived, fresh = results(self.analysis), results(Analysis(self.analysis.files, choices))
        assert [name for name in fresh if lived[name] != fresh[name]] == []
        assert not fresh["report"].startswith("Refused")


TestUser = pytest.mark.slow(User.TestCase)
TestUser.settings = settings(
    max_examples=4,
    phases=[Phase.generate],
    stateful_step_count=12,
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.slow
def test_each_change_of_follow_up_in_turn():
    user = User()
    user.start()
    user.analysis = replace(user.analysis, files=Files(source("d.csv", 120, 3), OTHER, WARD))
    user.analysis = user.analysis.with_(rivals=("saturation",))
    seen = []
    for changes in [
        {"follow_up": ("days",), "horizon": 14.0},
        {"horizon": 16.0},
        {"competing": ("Lived",)},
        {"horizon": 14.0, "competing": ()},
    ]:
        user.change_cohort(**changes)
        user.analysis = user.analysis.with_pinned(user.analysis.recipe).comparing()
        user.nothing_is_stale()
        seen.append(user.analysis.evaluation().get().event_rate)
    user.predict_the_other_outcome()
    assert user.analysis.kind == "continuous"
    user.predict_the_other_outcome()
    assert seen[0] == seen[3] == user.analysis.evaluation().get().event_rate
    assert len(set(seen)) == 3


@pytest.mark.slow
def test_each_change_in_turn():
    """A short random sequence leaves some changes out, and each must have its chance to fail."""
    user = User()
    for change, *arguments in [
        (user.start,),
        (user.tune_pin_and_compare, 100.0),
        (user.check, "subgroups"),
        (user.correct_the_measurements, 80.0, "none"),
        (user.decide_about_a_later_file, "external", {"age"}),
        (user.decide_about_a_later_file, "triage", {"age"}),
        (user.move_the_threshold, Threshold(0.2)),
        (user.enter_a_published_figure_and_a_capacity, 0.3, 2),
        (user.confirm,),
        (user.read_again, "CRP (mg/L)", 1),
        (user.give_a_code_or_withdraw_it,),
        (user.select, 1, "classic"),
        (user.validate, 3, 1),
        (user.filter_or_stop,),
        (user.swap_the_event,),
        (user.tick, {"crp"}),
        (user.predict_the_other_outcome,),
        (user.predict_the_other_outcome,),
        (user.swap_the_event,),
    ]:
        change(*arguments)
        user.no_choice_is_lost()
        user.nothing_is_stale()

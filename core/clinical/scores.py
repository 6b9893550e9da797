"""The bedside scores. Each is declared here once: its items, points, bands, cut-off and source."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce

import numpy as np

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.clinical import items
from wardlight.core.clinical.items import Item
from wardlight.core.clinical.steps import Bounds, Steps, above, any_of
from wardlight.core.errors import WardlightError

YOUNGEST = 16
Points = dict[str, Bounds]  # by the name of the item that earns them


@dataclass(frozen=True)
class Band:
    name: str
    start: float
    meaning: str = ""  # what its authors advise or observed, which holds only for a whole score
    also_by_one_item: bool = False  # three points from any one item reach it


@dataclass(frozen=True)
class Score:
    key: str
    title: str
    function: str  # its name in a formula, which takes the items in order
    meant_for: str
    source: str
    items: tuple[Item, ...]
    points: Callable[..., Points]
    bands: tuple[Band, ...]  # mildest first
    cut_off: float  # the usual alarm is from here up
    decimals: int = 0
    died: tuple[float, ...] = ()  # in its study, the percentage at each total from 0
    study: str = ""  # of whom

    @property
    def cut_off_in_words(self) -> str:
        return f"{self.cut_off:g} or more" if self.cut_off % 1 == 0 else f"above {self.cut_off:g}"

    def alarms(self, totals: Floats) -> Bools:
        return totals >= self.cut_off

    def total(self, points: Points) -> Bounds:
        low, high = (reduce(np.add, ends) for ends in zip(*points.values(), strict=True))
        return Bounds(low, high)

    def band_of(self, points: Sequence[Floats]) -> Ints:
        total, most = reduce(np.add, points), reduce(np.maximum, points)
        band = np.zeros(len(total), np.intp)
        for place, each in enumerate(self.bands):
            band[(total >= each.start) | (each.also_by_one_item & (most >= 3))] = place
        return band


def _yes(points: int) -> Steps:
    return Steps(0, {1: points})


def _news2(
    respiration: Bounds,
    spo2: Bounds,
    oxygen: Bounds,
    systolic: Bounds,
    pulse: Bounds,
    not_alert: Bounds,
    temperature: Bounds,
    scale: Bounds,
) -> Points:
    second: dict[float, int] = {84: 2, 86: 1, 88: 0}
    return {
        "respiration": Steps(3, {9: 1, 12: 0, 21: 2, 25: 3}, 0)(respiration),
        "spo2": any_of(
            (scale.may_be(1), Steps(3, {92: 2, 94: 1, 96: 0}, 0)(spo2)),
            (scale.may_be(2) & oxygen.may_be(0), Steps(3, second, 0)(spo2)),
            (scale.may_be(2) & oxygen.may_be(1), Steps(3, second | {93: 1, 95: 2, 97: 3}, 0)(spo2)),
        ),
        "oxygen": _yes(2)(oxygen),
        "systolic": Steps(3, {91: 2, 101: 1, 111: 0, 220: 3}, 0)(systolic),
        "pulse": Steps(3, {41: 1, 51: 0, 91: 1, 111: 2, 131: 3}, 0)(pulse),
        "avpu": _yes(3)(not_alert),
        "temperature": Steps(3, {35.1: 1, 36.1: 0, 38.1: 1, 39.1: 2}, 1)(temperature),
    }


def _mews(
    systolic: Bounds, pulse: Bounds, respiration: Bounds, temperature: Bounds, avpu: Bounds
) -> Points:
    # AVPU has no place for confusion, which lies between alert and voice.
    avpu = Bounds(avpu.low, np.where(avpu.high == 1, 2, avpu.high))
    return {
        "systolic": Steps(3, {71: 2, 81: 1, 101: 0, 200: 2}, 0)(systolic),
        "pulse": Steps(2, {41: 1, 51: 0, 101: 1, 111: 2, 130: 3}, 0)(pulse),
        "respiration": Steps(2, {9: 0, 15: 1, 21: 2, 30: 3}, 0)(respiration),
        "temperature": Steps(2, {35: 0, 38.5: 2}, 1)(temperature),
        "avpu": Steps(0, {2: 1, 3: 2, 4: 3})(avpu),
    }


def _qsofa(respiration: Bounds, systolic: Bounds, low_gcs: Bounds) -> Points:
    return {
        "respiration": Steps(0, {22: 1})(respiration),
        "systolic": Steps(1, {above(100): 0})(systolic),
        "gcs": _yes(1)(low_gcs),
    }


def _crb65(
    confusion: Bounds, respiration: Bounds, systolic: Bounds, diastolic: Bounds, age: Bounds
) -> Points:
    either = map(np.maximum, Steps(1, {90: 0})(systolic), Steps(1, {above(60): 0})(diastolic))
    return {
        "confusion": _yes(1)(confusion),
        "respiration": Steps(0, {30: 1})(respiration),
        "pressure": Bounds(*either),
        "age": Steps(0, {65: 1})(age),
    }


def _curb65(confusion: Bounds, urea: Bounds, *rest: Bounds) -> Points:
    return _crb65(confusion, *rest) | {"urea": Steps(0, {above(7): 1})(urea)}


def _isaric4c(
    age: Bounds,
    sex: Bounds,
    comorbidities: Bounds,
    respiration: Bounds,
    spo2: Bounds,
    oxygen: Bounds,
    low_gcs: Bounds,
    urea: Bounds,
    crp: Bounds,
) -> Points:
    # A saturation on oxygen says only that the one on air would be no higher.
    on_air = Bounds(np.where(oxygen.may_be(1), -np.inf, spo2.low), spo2.high)
    return {
        "age": Steps(0, {50: 2, 60: 4, 70: 6, 80: 7})(age),
        "sex": _yes(1)(sex),
        "comorbidities": Steps(0, {1: 1, 2: 2})(comorbidities),
        "respiration": Steps(0, {20: 1, 30: 2})(respiration),
        "spo2": Steps(2, {92: 0})(on_air),
        "gcs": _yes(2)(low_gcs),
        "urea": Steps(0, {7: 1, above(14): 3})(urea),
        "crp": Steps(0, {50: 1, 100: 2})(crp),
    }


def _shock_index(pulse: Bounds, systolic: Bounds) -> Points:
    # A patient with no pulse is not in the mildest class.
    is_defined = (pulse.low > 0) & (systolic.low > 0)
    ratio = (pulse.exact / np.where(is_defined, systolic.exact, np.nan)).round(12)
    return {"ratio": Bounds(np.nan_to_num(ratio), np.nan_to_num(ratio, nan=np.inf))}


_LIM = "Lim et al., Thorax 2003;58:377"
_CRB = (items.RESPIRATION, items.SYSTOLIC, items.DIASTOLIC, items.AGE)
_DIED_IN_2020 = "of UK patients died in hospital in spring 2020, before vaccines"

SCORES: Mapping[str, Score] = {
    score.key: score
    for score in (
        Score(
            "news2",
            "NEWS2",
            "news2",
            "acutely ill adults, and not for pregnancy",
            "Royal College of Physicians, National Early Warning Score (NEWS) 2: Standardising "
            "the assessment of acute-illness severity in the NHS. London: RCP, 2017",
            (
                *(items.RESPIRATION, items.SPO2, items.OXYGEN, items.SYSTOLIC, items.PULSE),
                *(items.NOT_ALERT, items.TEMPERATURE, items.SPO2_SCALE),
            ),
            _news2,
            (
                Band("low", 0, "observe at least every 4 to 6 hours, or every 12 at a total of 0"),
                Band("low-medium", np.inf, "observe at least hourly", also_by_one_item=True),
                Band("medium", 5, "observe at least hourly"),
                Band("high", 7, "monitor continuously"),
            ),
            cut_off=5,
        ),
        Score(
            "mews",
            "MEWS",
            "mews",
            "adults admitted as medical emergencies",
            "Subbe et al., 2001, in its version of five items",
            (items.SYSTOLIC, items.PULSE, items.RESPIRATION, items.TEMPERATURE, items.AVPU),
            _mews,
            (Band("low", 0), Band("medium", np.inf, also_by_one_item=True), Band("high", 5)),
            cut_off=5,
        ),
        Score(
            "qsofa",
            "qSOFA",
            "qsofa",
            "adults with suspected infection, outside intensive care",
            "the Sepsis-3 definitions, 2016",
            (items.RESPIRATION, items.SYSTOLIC, items.LOW_GCS),
            _qsofa,
            (Band("low", 0), Band("high", 2)),
            cut_off=2,
        ),
        Score(
            "curb65",
            "CURB-65",
            "curb65",
            "adults with community-acquired pneumonia",
            _LIM,
            (items.CONFUSION, items.UREA, *_CRB),
            _curb65,
            (
                Band("low", 0, "1.5% died within 30 days in its study"),
                Band("intermediate", 2, "9.2% died within 30 days in its study"),
                Band("high", 3, "22% died within 30 days in its study"),
            ),
            cut_off=3,
        ),
        Score(
            "crb65",
            "CRB-65",
            "crb65",
            "adults with community-acquired pneumonia",
            _LIM,
            (items.CONFUSION, *_CRB),
            _crb65,
            (Band("low", 0), Band("intermediate", 1), Band("high", 3)),
            cut_off=3,
        ),
        Score(
            "4c",
            "4C Mortality",
            "isaric4c",
            "adults admitted to hospital with COVID-19",
            "Knight et al., BMJ 2020;370:m3339",
            (
                *(items.AGE, items.SEX, items.COMORBIDITIES, items.RESPIRATION, items.SPO2),
                *(items.OXYGEN, items.LOW_GCS, items.UREA, items.CRP),
            ),
            _isaric4c,
            (
                Band("low", 0, f"1.2% {_DIED_IN_2020}"),
                Band("intermediate", 4, f"9.9% {_DIED_IN_2020}"),
                Band("high", 9, f"31.4% {_DIED_IN_2020}"),
                Band("very high", 15, f"61.5% {_DIED_IN_2020}"),
            ),
            cut_off=9,
            # The sources give 0.3 or less for a total of 0.
            died=(
                *(0.3, 0.3, 0.8, 2.3, 4.8, 7.5, 7.8, 11.7, 14.4, 19.2, 22.9, 26.9, 32.9, 40.1),
                *(44.6, 51.6, 59.1, 66.1, 75.8, 77.4, 82.9, 87.5),
            ),
            study="UK, spring 2020, before vaccines",
        ),
        Score(
            "shock-index",
            "Shock index",
            "shock_index",
            "adults who may be in shock, and its classes for those who are injured",
            "Mutschler et al., 2013, for the classes; Kamikawa and Hayashi, 2020, for the cut-off",
            (items.PULSE, items.SYSTOLIC),
            _shock_index,
            (
                Band("class I", 0),
                Band("class II", 0.6),
                Band("class III", 1),
                Band("class IV", 1.4),
            ),
            cut_off=above(0.9),
            decimals=2,
        ),
    )
}


def score_named(name: str) -> Score | None:
    """By its key or its title, whatever the case and the punctuation."""

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    wanted = plain(name)
    return next((s for s in SCORES.values() if wanted in (plain(s.key), plain(s.title))), None)


def find_score(name: str) -> Score:
    if score := score_named(name):
        return score
    near = get_close_matches(name.lower(), SCORES, n=2)
    hint = f"Did you mean {' or '.join(near)}?" if near else f"Use one of: {', '.join(SCORES)}."
    raise WardlightError(f"No bedside score is called {name!r}. {hint}")

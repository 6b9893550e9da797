"""Numbers that probably stand for "not measured", such as -999 or a cholesterol of 0."""

import re

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.phrases import spelled

_SAMPLE = 5000
_CODE = re.compile(r"-?(?:9+(?:\.9+)?|9+[78]|8{2,}|7{2,})|-1|-17\.(?:8|7+8)")  # the last is 0 °F
_NINES = re.compile(r"(?:-99|999)9*(?:\.99?)?")
_FEWEST_VALUES = 5
_FINEST_STEP = 1e-4


def likely_codes(values: Floats) -> list[float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    may_be_zero = low == 0 and (high > _FEWEST_VALUES or high % 1 > 0)
    if not (may_be_zero or is_code(low) or is_code(high)):
        return []
    sample = values[:: len(values) // _SAMPLE + 1]
    sample = sample[~np.isnan(sample)]
    different = sorted({*np.unique(sample).tolist(), low, high})
    found = _coded_end(different, sample, -1) + _coded_end(different, sample, 1)
    rest = [value for value in different if value not in found]
    if rest and rest[0] == 0 and _zero_stands_apart(sample[~np.isin(sample, found)]):
        found.append(0.0)
    return found


def blatant_codes(values: Floats, likely: list[float]) -> list[float]:
    """Those of the likely codes that cannot be results: -999 or 999, far from all the rest."""
    nines = [code for code in likely if _NINES.fullmatch(spelled(code))]
    if not nines:
        return []
    rest = values[~np.isin(values, likely)]
    low, high = np.fmin.reduce(rest, initial=0), np.fmax.reduce(rest, initial=0)
    # One very high result may happen to be 999, but several do not.
    return [
        code
        for code in nines
        if code < 4 * low or (code > 4 * high and np.count_nonzero(values == code) >= 3)
    ]


def is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(spelled(value)))


def _coded_end(different: list[float], sample: Floats, side: int) -> list[float]:
    """The codes beyond a wide gap at the low (-1) or the high (1) end."""
    inwards = different[::-side]
    for count in (1, 2, 3):
        codes, rest = inwards[:count], inwards[count:]
        if len(rest) < 2 or not is_code(codes[-1]):
            break
        gap, width = abs(codes[-1] - rest[0]), abs(rest[0] - rest[-1])
        uses = np.count_nonzero(sample == codes[-1])
        if side < 0 and codes[-1] < 0 <= rest[0]:
            # -1 beside 0, 1, 2 is only the next whole number, unless it is also common.
            measured = len(rest) >= _FEWEST_VALUES and (
                rest[0] > 1 or uses > 2 * np.count_nonzero(sample == rest[0]) > 0
            )
            if codes[-1] < -1 or measured:
                return codes
        elif codes[-1] * side > 0:
            short = abs(codes[-1]) < 100
            if gap > width * (2 if short else 1) and (uses >= 3 or not short or gap > 5 * width):
                return codes if abs(codes[-1]) > 10 or uses >= 3 else []
    return []


def _zero_stands_apart(sample: Floats) -> bool:
    """Counts and doses run down to zero step by step; a code leaves a gap."""
    positive = np.sort(sample[sample > 0])
    if len(np.unique(positive)) < _FEWEST_VALUES or positive[-1] > 1e12:
        return False
    steps = positive / _FINEST_STEP
    # Rates worked out to many digits say nothing by their smallest step.
    rounded = np.allclose(steps, steps.round(), rtol=0, atol=1e-3)
    step = np.gcd.reduce(steps.round().astype(np.int64)) * _FINEST_STEP
    low, middle = positive[len(positive) // 100], positive[len(positive) // 2]
    if low < 5 * step:
        return False
    zeros = len(sample) - len(positive)
    return bool(low > 0.3 * middle or (rounded and zeros >= 5 and low > 0.15 * middle))


def zeros_in_step(columns: dict[int, Floats], coded: list[int]) -> list[int]:
    """Measurements that are 0 in just those rows where the `coded` ones were not measured.

    This finds tests such as troponin, whose real values come too close to 0 to leave a gap.
    """
    if len(coded) < 2:
        return []
    unmeasured = np.flatnonzero(sum(columns[place] == 0 for place in coded) * 2 > len(coded))
    if len(unmeasured) < 10:
        return []
    return [
        place
        for place, values in columns.items()
        if (usually := np.mean(values == 0)) < 0.7
        and np.mean(values[unmeasured] == 0) > np.clip(2 * usually, 0.5, 0.9)
        and len(np.unique(values[:_SAMPLE])) > 4 * _FEWEST_VALUES
    ]

"""Numbers that probably stand for "not measured", such as -999 or a cholesterol of 0."""

import re

import numpy as np

from wardlight.core.arrays import Floats
from wardlight.core.intake.words import words_in
from wardlight.core.phrases import spelled

_SAMPLE = 5000
# The last is 0 °F.
_CODE = re.compile(r"-?(?:9+(?:\.9+)?|9+[1-8]|8{2,}|7{2,})|-[1-8]|-17\.(?:8|7+8)")
_DURATION = frozenset(
    ["los", "stay", "duration", "time", "minutes", "hours", "days", "weeks", "months", "years"]
)
_MOST_CODES = 12
_FEWEST_USES = 3
_FEWEST_RESULTS = 20  # different ones, in a measurement as against a score or a count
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


def blatant_codes(values: Floats, likely: list[float], may_be_assay: bool) -> list[float]:
    """Those of the likely codes that cannot be results, as -999 or 997 beside 998 and 999."""
    rest = values[~np.isin(values, likely)]
    low, high = np.fmin.reduce(rest, initial=0), np.fmax.reduce(rest, initial=0)
    below = [code for code in likely if code < 4 * low and (code <= -77 or -9 <= code <= -7)]
    above = [code for code in likely if code >= 77]
    if min(below, default=0) >= -9 and (-9 not in below or not _is_repeated(values, below)):
        below = []
    # One very high result may happen to be 999, but several do not, unless the assay ends there.
    if len(above) == 1:
        is_clear = above[0] > max(4 * high, 100) and not (
            may_be_assay and _could_reach(rest, above[0])
        )
    else:
        is_clear = min(above, default=0) > min(4 * high, 100)
    return below + (above if is_clear and _is_repeated(values, above) else [])


def names_duration(name: str) -> bool:
    return not _DURATION.isdisjoint(words_in(name))


def _is_repeated(values: Floats, codes: list[float]) -> bool:
    return bool(np.count_nonzero(np.isin(values, codes)) >= _FEWEST_USES)


def _could_reach(results: Floats, ceiling: float) -> bool:
    """Whether they have the long tail of a marker such as troponin, which illness multiplies."""
    positive = results[results > 0]
    if len(np.unique(positive[:_SAMPLE])) < _FEWEST_RESULTS:
        return False
    median, upper = np.quantile(positive, [0.5, 0.9])
    return bool(upper > 2 * median and ceiling < 100 * positive.max())


def is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(spelled(value)))


def _coded_end(different: list[float], sample: Floats, side: int) -> list[float]:
    """The codes beyond a wide gap at the low (-1) or the high (1) end."""
    inwards, found = different[::-side], []
    for count in range(1, min(_MOST_CODES, len(inwards) - 2) + 1):
        codes, rest = inwards[:count], inwards[count:]
        if not is_code(codes[-1]) or codes[-1] * side < 0:
            break
        if _stand_apart(codes, rest, sample):
            found = codes
    return found


def _stand_apart(codes: list[float], rest: list[float], sample: Floats) -> bool:
    """Both lists run from the end of the column inwards."""
    size, gap, width = abs(codes[-1]), abs(codes[-1] - rest[0]), abs(rest[0] - rest[-1])
    uses = np.count_nonzero(np.isin(sample, codes))
    if codes[-1] < 0 <= rest[0]:
        # -1 beside 0, 1, 2 is only the next whole number, unless it is also common.
        is_common = codes == [-1] and uses > 2 * np.count_nonzero(sample == rest[0]) > 0
        is_clear = rest[0] > min(-codes[0], 9) or is_common
        is_far = size >= 9 or (size >= 7 and (uses >= _FEWEST_USES or -9 in codes))
        return bool(is_far or (len(rest) >= _FEWEST_VALUES and is_clear))
    if size < 9 or gap < size / 5:
        return False
    if size > 100:
        return gap > width or bool(len(codes) >= 3 and uses >= 2 * len(codes))
    return gap > 2 * width and bool(uses >= _FEWEST_USES or (size > 10 and gap > 5 * width))


def _zero_stands_apart(sample: Floats) -> bool:
    """Counts and doses run down to zero step by step; a code leaves a gap."""
    positive = np.sort(sample[sample > 0])
    zeros, uses = len(sample) - len(positive), np.unique(positive, return_counts=True)[1]
    if len(uses) < _FEWEST_VALUES or positive[-1] > 1e12:
        return False
    # What most patients have, or the commonest of a score's few values, means "none".
    is_score = len(uses) < _FEWEST_RESULTS and len(positive) > _FEWEST_USES * len(uses)
    if zeros > (uses.max() if is_score else len(positive)):
        return False
    steps = positive / _FINEST_STEP
    # Rates worked out to many digits say nothing by their smallest step.
    rounded = np.allclose(steps, steps.round(), rtol=0, atol=1e-3)
    step = np.gcd.reduce(steps.round().astype(np.int64)) * _FINEST_STEP
    low, middle = positive[len(positive) // 100], positive[len(positive) // 2]
    if low < 5 * step:
        return False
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
        and len(np.unique(values[:_SAMPLE])) > _FEWEST_RESULTS
    ]

"""Units, however they are spelled, and converting between them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from wardlight.core.arrays import Floats

Amounts = TypeVar("Amounts", float, Floats)

_PREFIXES = {"k": 1e3, "": 1, "d": 0.1, "c": 0.01, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}
_PER_VOLUME = r"/(?P<per>[dmun]?)l"
_CONCENTRATION = re.compile(rf"(?P<prefix>[kmunp]?)(?P<of>g|mol|eq|u|kat){_PER_VOLUME}")
_COUNT = re.compile(rf"(?:[x×*]?10[\^*e]?(?P<power>\d\d?)|cells)?{_PER_VOLUME}")
_REWRITTEN = (
    (r"(?:[^\x00-\x7f]+|\?)(?=mol|g/|kat|l$)", "u"),  # µ, also when read in the wrong encoding
    (r"μ|micro|mc(?=g|mol|l)", "u"),
    (r"^(?:k|thou|[x×]?1000)/", "10^3/"),
    (r"(?<=/)(?:mm\^?3|cumm|cmm)$", "ul"),
    (r"(?<=g)%$|/100ml$", "/dl"),
    (r"iu|units?(?=/)", "u"),
    (r"feu", ""),
    (r"^[^\x00-\x7f]+(?=[cf]$)|^deg(?:rees?)?/?", "°"),
)
# Units that take no prefix: a kind of quantity, a size and the spellings.
_PLAIN = (
    ("share", 0.01, "% percent pct perc percentage"),
    ("share", 1, "fraction l/l"),
    ("", 1, "ratio points score"),
    ("celsius", 1, "°c c celsius"),
    ("fahrenheit", 1, "°f f fahrenheit"),
    ("rate", 1, "/min 1/min /minute bpm rpm beats/min breaths/min beats/minute breaths/minute"),
    ("mercury", 1, "mmhg mm/hg torr"),
    ("pascal", 1, "kpa"),
    ("mass", 1, "kg kgs kilograms"),
    ("mass", 1e-3, "g grams"),
    ("pound", 1, "lb lbs pounds"),
    ("length", 1, "m metres meters"),
    ("length", 0.01, "cm"),
    ("length", 1e-3, "mm"),
    ("inch", 1, "in inch inches"),
    ("year", 1, "y yr yrs yo year years"),
    ("month", 1, "mo mos month months"),
    ("week", 1, "wk wks week weeks"),
    ("day", 1, "d day days"),
    ("second", 1, "s sec secs seconds"),
    ("build", 1, "kg/m2 kg/m^2"),
    ("cell volume", 1, "fl um3"),
    ("fall", 1, "mm/h mm/hr mm/hour"),
    ("flow", 1, "ml/min"),
    ("flow", 1000, "l/min lpm"),
    ("indexed flow", 1, "ml/min/1.73m2 ml/min/1.73m^2 ml/min/1.73 ml/min/1,73m2"),
    ("glycation", 1, "mmol/mol"),
    # Giga, tera and millions, in a count of cells.
    ("count", 1e9, "g/l"),
    ("count", 1e12, "t/l m/ul"),
)
_SPELLED = {text: (kind, size) for kind, size, texts in _PLAIN for text in texts.split()}


@dataclass(frozen=True)
class Unit:
    """A value in its measurement's first unit is `factor` × the value in this one + `offset`."""

    name: str
    factor: float = 1.0
    offset: float = 0.0

    def into(self, other: "Unit") -> tuple[float, float]:
        """The factor and the offset that turn a value in this unit into one in the other."""
        return self.factor / other.factor, (self.offset - other.offset) / other.factor


def convert(values: Amounts, source: Unit, target: Unit) -> Amounts:
    factor, offset = source.into(target)
    return values * factor + offset


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> dict[str, float]:
    """Each kind of quantity that the text may be a unit of, and its size. Empty if it is no unit.

    mg/dL is {"g": 0.01}, in grams a litre. G/L may be grams or thousands of millions of cells.
    """
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).casefold()
    text = re.sub(r"[ _]+", "", re.sub(r"(?:^|[ _])per[ _]", "/", text)).rstrip(".")
    for pattern, replacement in _REWRITTEN:
        text = re.sub(pattern, replacement, text)
    sizes = dict([_SPELLED[text]]) if text in _SPELLED else {}
    if found := _CONCENTRATION.fullmatch(text):
        sizes[found["of"]] = _PREFIXES[found["prefix"]] / _PREFIXES[found["per"]]
    elif found := _COUNT.fullmatch(text):
        sizes["count"] = 10.0 ** int(found["power"] or 0) / _PREFIXES[found["per"]]
    return sizes

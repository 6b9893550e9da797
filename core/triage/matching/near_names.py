"""The file's likeliest column for one that is absent. It is only ever suggested."""

import difflib
from collections.abc import Sequence

from wardlight.core.clinical.catalogue import Measurement
from wardlight.core.clinical.headings import recognise, split_unit
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.words import words_in

_MISSPELT = 0.85


def nearest(name: str, candidates: Sequence[str], measurement: Measurement | None = None) -> str:
    """One that may measure the same, or else a misspelling, a longer name or its initials."""
    quantities = {measurement.quantity} if measurement else _quantities(name)
    if same := [each for each in candidates if _quantities(each) & quantities]:
        return same[0] if len(same) == 1 else ""
    unknown = [each for each in candidates if not (quantities and recognise(each))]
    folded = {fold_name(split_unit(each)[0]): each for each in unknown}
    wanted = split_unit(name)[0]
    if near := difflib.get_close_matches(fold_name(wanted), folded, n=1, cutoff=_MISSPELT):
        return folded[near[0]]
    if quantities:  # "Urine sodium" holds the word, and is another test
        return ""
    words = words_in(wanted)
    initials = "".join(word[0] for word in words)
    for short, each in folded.items():
        shorter, longer = sorted((set(words), set(words_in(each))), key=len)
        if len(short) >= 3 and (short in initials or (shorter and shorter <= longer)):
            return "" if recognise(each) else each
    return ""


def _quantities(name: str) -> set[str]:
    return {each.measurement.quantity for each in recognise(name)}

"""Which columns link the files, and which of their cells name the same patient."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wardlight.core.arrays import Bools, Ints
from wardlight.core.errors import WardlightError
from wardlight.core.intake import words
from wardlight.core.intake.identifiers import is_shortened
from wardlight.core.intake.names import fold_name
from wardlight.core.intake.reading.combining.part import NOWHERE, Cells, Part
from wardlight.core.intake.reading.grid import TEXT, flags
from wardlight.core.intake.table import AmbiguousFileError, Answer, BlankKey, ReadOptions
from wardlight.core.phrases import MOST_NAMED, counted, quoted, some

_NOBODY = pa.array(sorted(words.NOBODY - {"0"} | {"", "-", "."}), TEXT)
_BLANK_SHARE = 0.25
_BLANK_KEYS: dict[BlankKey, str] = {"above": "the patient above", "nobody": "nobody"}


def spellings(key: str) -> list[str]:
    """A key may go by another name in each file, as in "patient=MRN"."""
    # In a file that has both, "patient_id" is likelier to be meant than "id".
    return [
        key,
        *sorted(map(str.strip, key.split("=")), key=words.patient_name_score, reverse=True),
    ]


def shared_columns(parts: Sequence[Part]) -> list[str]:
    """Those that every file has."""
    first, *rest = parts
    return [c.name for c in first.columns if all(part.find([c.name]) for part in rest)]


def stay_numbers(part: Part) -> list[Cells]:
    return [each for each in part.columns if words.names_stay(each.name, is_date=False)]


def proposed_keys(parts: Sequence[Part], options: ReadOptions) -> tuple[str, ...]:
    """Only where nothing else could be meant: "id" beside "patient_id" may just count the rows."""
    shared = shared_columns(parts)
    named = [name for name in shared if words.names_identifier(name)]
    stays = shared_stays(parts)
    named = [name for name in named if name not in stays] or named
    if len(named) == 1:
        scores = (words.patient_name_score(c.name) for part in parts for c in part.columns)
        if words.patient_name_score(named[0]) == max(scores):
            return tuple(dict.fromkeys([named[0], *stays]))
    # Each file's own likeliest column, whatever the others call it.
    own = [max((c.name for c in part.columns), key=words.patient_name_score) for part in parts]
    paired = "=".join({fold_name(name): name for name in own}.values())
    question = f"Which column names the same patient in {some([part.name for part in parts])}?"
    raise ask_for_key(question, list(dict.fromkeys([paired, *shared])), options, stays)


def shared_stays(parts: Sequence[Part]) -> list[str]:
    """The stays' numbers that two files have. Without them, one stay would get another's rows."""
    names = {fold_name(c.name): c.name for part in parts for c in stay_numbers(part)}
    return [name for name in names.values() if sum(bool(p.find([name])) for p in parts) > 1]


def ask_for_key(
    question: str, names: Sequence[str], options: ReadOptions, stays: Sequence[str] = ()
) -> WardlightError:
    """Each answer adds one of these columns to the keys, with the `stays`."""
    likeliest = sorted(names, key=lambda x: not words.names_identifier(x.partition("=")[0]))
    answers = (
        Answer(f"joining by {' and '.join(on)}", {"on": list(on)}, replace(options, on=on))
        for on in (tuple(dict.fromkeys([*options.on, x, *stays])) for x in likeliest[:MOST_NAMED])
    )
    return AmbiguousFileError(question, "join_key", tuple(answers))


def filled_down(part: Part, key: Cells, options: ReadOptions) -> Part:
    """A key that stands only on each patient's first row, on all of their rows."""
    if options.blank_key == "nobody" or pc.min(pc.binary_length(key.texts)).as_py():
        return part
    codes = key.codes()
    blank = codes == NOWHERE
    repeats = ((codes[1:] == codes[:-1]) & ~blank[1:]).any()
    if blank[0] or not (options.blank_key or (blank.mean() >= _BLANK_SHARE and not repeats)):
        return part
    if options.blank_key is None:
        raise AmbiguousFileError(
            f"{part.name} has no {key.name} on {counted(int(blank.sum()), 'row')}. Does such a "
            "row belong to the patient above it?",
            "join_key",
            tuple(
                Answer(label, {"blank_key": word}, replace(options, blank_key=word))
                for word, label in _BLANK_KEYS.items()
            ),
        )
    above = key.take(np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank)))))
    return part.changed({key: above})


def key_codes(columns: Sequence[Cells]) -> list[Ints]:
    """For one key in each file, numbers that are equal where it is. NOWHERE matches nothing."""
    found = pa.concat_arrays([column.texts for column in columns]).dictionary_encode()
    codes, labels = found.indices.to_numpy().astype(np.int64), found.dictionary
    ends = np.cumsum([len(column.texts) for column in columns])[:-1]
    # Most keys are plain numbers or codes, which need no second pass.
    is_plain = flags(pc.and_(pc.ascii_is_decimal(labels), pc.invert(pc.starts_with(labels, "0"))))
    if is_plain.all():
        return np.split(codes, ends)
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(labels))
    _refuse_shortened(columns[0].name, labels.filter(pc.match_substring(labels, "E+")))
    if pc.any(pc.ends_with(texts, ".0")).as_py():
        texts = pc.replace_substring_regex(texts, r"^(\d+)\.0$", r"\1")
    nobody = flags(pc.is_in(texts, _NOBODY))
    exact = np.split(_recoded(codes, texts, nobody), ends)
    if not pc.any(pc.starts_with(texts, "0")).as_py():
        return exact
    # A spreadsheet drops leading zeros. But where one file has both 007 and 7, they are two.
    bare = np.split(_recoded(codes, pc.utf8_ltrim(texts, "0"), nobody), ends)
    is_safe = all(_distinct(a) == _distinct(b) for a, b in zip(exact, bare, strict=True))
    return bare if is_safe else exact


def _recoded(codes: Ints, texts: pa.Array, nobody: Bools) -> Ints:
    numbers = texts.dictionary_encode().indices.to_numpy().astype(np.int64)
    return np.asarray(np.where(nobody, NOWHERE, numbers)[codes])


def _distinct(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes + 1)))


def _refuse_shortened(name: str, labels: pa.Array) -> None:
    if len(lost := labels.filter(is_shortened(labels.to_pandas()))):
        raise WardlightError(
            f"{name} has lost its last digits, as in {quoted(lost[0].as_py())}, so the files "
            "cannot be joined by it. Export them again with that column as text."
        )

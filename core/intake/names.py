"""Column names: comparing them forgivingly and telling repeated ones apart."""

import re
import unicodedata
from collections.abc import Sequence

# What a spreadsheet would run as a formula. Exports put a ' before it, and reading takes that off.
FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_DEFUSED = re.compile(f"'(?:{FORMULA})")


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents and single spaces."""
    if _DEFUSED.match(text):
        text = text[1:]
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(text.split())


def fold_name(name: str) -> str:
    """The form in which names are compared: no case, spaces, underscores or accents."""
    letters = unicodedata.normalize("NFKD", tidy(name).casefold().replace("ı", "i"))
    return "".join(c for c in letters if c not in " _" and not unicodedata.combining(c))


def distinct_names(headers: Sequence[str]) -> list[str]:
    """Name a blank heading by its place, and number the repeats of a heading."""
    wanted = [tidy(header) or f"Column {place}" for place, header in enumerate(headers, 1)]
    taken = set(wanted)
    uses: dict[str, int] = {}
    names = []
    for name in wanted:
        uses[name] = uses.get(name, 0) + 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            name = f"{name} ({uses[name]})"
            taken.add(name)
        names.append(name)
    return names

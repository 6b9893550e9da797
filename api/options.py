"""An option is declared once, as a key of a TypedDict. Its flag and its keyword follow from that.

A keyword's value is spelled as on the command line and then read in the same way.
"""

import difflib
import re
import shlex
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, get_args, get_type_hints

import pandas as pd

from wardlight.core.errors import Remedy, WardlightError

# Of a repeatable option: one value, several, or a mapping in place of COLUMN=VALUE pairs.
Many = str | float | Iterable[str | float] | Mapping[str, Any]
FilePath = str | PathLike[str]
Data = pd.DataFrame | FilePath
ManyFiles = Data | Iterable[Data]
# Options once they are read: only those that were given, and a list of text for a repeatable one.
Given = Mapping[str, Any]


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    parse: Callable[[str], Any] = str
    choices: tuple[str, ...] | None = None
    one_of: str = ""  # options that share this exclude each other
    help_if_off: str = ""  # for a switch that has a --no- form
    type: Any = None  # from its declaration


def declared(*groups: Any) -> dict[str, Option]:
    options = {}
    for group in groups:
        for name, hint in get_type_hints(group, include_extras=True).items():
            value_type, option = get_args(hint)
            parse = value_type if value_type in (int, float) else str
            parse = parse if option.parse is str else option.parse
            options[name] = replace(option, type=value_type, parse=parse)
    return options


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def words(options: Given) -> list[str]:
    """The options as they are typed after a command."""
    typed = []
    for name, value in options.items():
        if isinstance(value, bool) or value is None:
            typed += [flag(name)] if value else []
            continue
        for text in _texts(value):
            typed += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return typed


def as_flags(remedy: Remedy) -> str:
    typed = (
        [flag(name)] if value is None else words({name: value}) for name, value in remedy.items()
    )
    return ", ".join(map(command_line, typed))


def command_line(typed: Iterable[str]) -> str:
    """In double quotation marks wherever those are safe, since cmd.exe knows no others."""

    def quoted(word: str) -> str:
        if re.fullmatch(r"[\w@+=:./-]+", word):
            return word
        if not re.search(r'["$`]|!(?!=)|\\(\\|\n|\Z)', word):
            return f'"{word}"'
        if sys.platform == "win32":
            return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
        return shlex.quote(word)

    return " ".join(map(quoted, typed))


def as_keywords(remedy: Remedy) -> str:
    return ", ".join(f"{name}={'...' if x is None else repr(x)}" for name, x in remedy.items())


def read_keywords(keywords: Mapping[str, Any], *groups: Any) -> dict[str, Any]:
    """Check Python's keywords as a command checks its flags. None is as if it were left out."""
    options, given = declared(*groups), {}
    chosen: dict[str, str] = {}
    for name, value in keywords.items():
        if name not in options:
            near = difflib.get_close_matches(name, options)
            hint = f"Did you mean {' or '.join(near)}?" if near else f"Use: {', '.join(options)}."
            raise WardlightError(f"There is no option '{name}' here. {hint}")
        if value is None:
            continue
        given[name] = _read(name, options[name], value)
        if (group := options[name].one_of) and chosen.setdefault(group, name) != name:
            raise WardlightError(f"Give either {chosen[group]} or {name}, not both.")
    return given


def _read(name: str, option: Option, value: Any) -> Any:
    if option.type == Many:
        return _texts(value)
    if option.type == ManyFiles:
        return [value] if isinstance(value, str | PathLike | pd.DataFrame) else list(value)
    if option.type is bool:
        if value not in (True, False):
            raise WardlightError(f"{name} is True or False, not {value!r}.")
        return bool(value)
    if option.choices and value not in option.choices:
        raise WardlightError(f"{name} is one of {', '.join(option.choices)}, not {value!r}.")
    try:
        return option.parse(str(value))
    except (ValueError, ArgumentTypeError) as error:
        raise WardlightError(f"{name} cannot be {value!r}: {error}.") from None


def _texts(value: Any, marks: str = "=:") -> list[str]:
    if isinstance(value, Mapping):
        pairs = ((key, text) for key, each in value.items() for text in _texts(each, marks[-1]))
        return [f"{key}{marks[0]}{text}" for key, text in pairs]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [text for each in value for text in _texts(each, marks)]
    return [str(value)]


def one_each(option: str, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The KEY=VALUE pairs of a repeatable option. An empty key stands for the option itself."""
    chosen: dict[str, str] = {}
    for key, value in pairs:
        if chosen.setdefault(key, value) != value:
            raise given_twice(f"{option} {key}".rstrip(), chosen[key], value)
    return chosen


def given_twice(what: str, first: object, second: object) -> WardlightError:
    return WardlightError(f"{what} takes one value, but was given '{first}' and '{second}'.")

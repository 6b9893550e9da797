"""A formula's text as a tree. Nothing here or later runs it as code.

Python's parser sees only signs, keywords and numbered stand-ins, never what the user wrote.
"""

import ast
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import Literal

from wardlight.core.discreet import Discreet
from wardlight.core.errors import WardlightError
from wardlight.core.phrases import spelled

MOST_CHARACTERS = 4000
MOST_DEPTH = 100
MOST_TERMS = 2000
_KEYWORDS = ("and", "or", "not", "if", "else", "in")
_SIGNS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "^": "**", "×": "*", "÷": "/"}
_SIGNS |= {"−": "-", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "~": "not"}
_WORD = r"[^\W\d]\w*"
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>{_WORD})
    |(?P<column>\[[^\[\]]*\]|`(?:[^`]|``)*`)
    |(?P<text>"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)
    |(?P<sign>\*\*|[=!<>]=|<>|&&|\|\||[-+*/^()<>=,&|!~≠≤≥×÷−])""",
    re.VERBOSE,
)
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.USub: "negative",
}
_HOW_TO_WRITE = (
    "Check its brackets and signs. A name with spaces or signs goes in square brackets, as in "
    '[Heart rate], a category in quotes, as in sex = "F", and a choice is if(test, then, else).'
)


@dataclass(frozen=True)
class Term(Discreet):
    """A column, a number or a text; or a call of an operator or a function on its `parts`."""

    kind: Literal["column", "number", "text", "call"]
    name: str
    parts: tuple["Term", ...] = ()

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self.walk() if each.kind == "column"))


@dataclass(frozen=True)
class _Token:
    kind: str
    value: str
    written: str


def written(column: str, in_brackets: bool = False) -> str:
    """A column's name as a formula has it."""
    if re.fullmatch(_WORD, column) and column.lower() not in _KEYWORDS and not in_brackets:
        return column
    return f"`{column.replace('`', '``')}`" if {"[", "]"} & set(column) else f"[{column}]"


def converted(column: str, factor: float, offset: float = 0) -> str:
    """A column in another unit, as a formula has it."""
    product, quotient = f" * {spelled(float(factor))}", f" / {spelled(1 / factor)}"
    steps = min(product, quotient, key=len) * (factor != 1)
    if offset:
        return f"(({written(column)} - {-offset / factor:.12g}){steps})"
    return f"({written(column)}{steps})" if steps else written(column)


def with_names(formula: str, name_of: Callable[[str], str], known: Sequence[str] = ()) -> str:
    """With each column under the name that `name_of` gives. The `known` need no brackets."""
    return "".join(
        written(name_of(t.value), t.written[0] in "[`") if t.kind == "column" else t.written
        for t in _tokens(formula, known)
    )


@lru_cache(maxsize=128)
def parse(formula: str) -> Term:
    tokens = [token for token in _tokens(formula) if token.kind != "space"]
    words = (t.value if t.kind == "sign" else f"_{place}" for place, t in enumerate(tokens))
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise _unreadable() from None
    return _term(tree, tokens, 0, count())


def _tokens(formula: str, known: Sequence[str] = ()) -> list[_Token]:
    if len(formula) > MOST_CHARACTERS:
        raise WardlightError(f"A formula has at most {MOST_CHARACTERS:,} characters.")
    lowered = formula.lower()
    long_names = [n for n in known if written(n) != n and n.lower() in lowered]
    long_names.sort(key=len, reverse=True)
    tokens: list[_Token] = []
    at, wants_value = 0, True
    while at < len(formula):
        token = _bare_name(formula[at:], long_names, known) if wants_value else None
        token = token or _token(formula, at, wants_value)
        tokens.append(token)
        at += len(token.written)
        if token.kind != "space":
            wants_value = token.kind == "sign" and token.value != ")"
    return tokens


def _bare_name(rest: str, long_names: list[str], known: Sequence[str]) -> _Token | None:
    """A name such as Heart rate or CA19-9 without its brackets, if it can mean nothing else."""
    for name in long_names:
        text, after = rest[: len(name)], rest[len(name) : len(name) + 1]
        if text.lower() != name.lower() or re.match(r"\w\w", text[-1] + after):
            continue
        try:
            otherwise = {column.lower() for column in parse(text).columns}
        except WardlightError:
            return None if name.lower() in _KEYWORDS else _Token("column", name, text)
        if not otherwise:
            return None  # a number stays a number, though a column bears it as a name
        if otherwise <= {column.lower() for column in known}:
            raise WardlightError(
                f"{text} is both a column and a calculation. Write {written(name)} for the "
                "column, or put each name of the calculation in square brackets."
            )
        return _Token("column", name, text)
    return None


def _token(formula: str, at: int, wants_value: bool) -> _Token:
    found = _TOKEN.match(formula, at)
    if not found:
        raise WardlightError(f"{formula[at]!r} has no meaning there. {_HOW_TO_WRITE}")
    kind, text = found.lastgroup or "", found.group()
    if kind == "word":
        word = text.lower()
        if word in _KEYWORDS and not (word == "if" and wants_value):
            return _Token("sign", word, text)
        is_called = word == "if" or formula[found.end() :].lstrip().startswith("(")
        return _Token("function", word, text) if is_called else _Token("column", text, text)
    if kind in ("column", "text"):
        inside = text[1:-1]
        return _Token(kind, inside.replace("``", "`") if text[0] == "`" else inside, text)
    if kind == "number" and not math.isfinite(float(text)):
        raise WardlightError(f"{text} is too large a number.")
    return _Token(kind, _SIGNS.get(text, text), text)


def _term(node: ast.expr, tokens: list[_Token], depth: int, made: Iterator[int]) -> Term:
    # The middle of a < b < c stands in two comparisons, so a short text can make a large tree.
    if depth > MOST_DEPTH or next(made) >= MOST_TERMS:
        raise WardlightError(
            f"A formula has at most {MOST_TERMS:,} parts, and {MOST_DEPTH} steps one inside "
            "another. Split it into several columns."
        )

    def part(child: ast.expr) -> Term:
        return _term(child, tokens, depth + 1, made)

    def call(name: str, *children: ast.expr) -> Term:
        return Term("call", name, tuple(map(part, children)))

    def comparison(left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Term:
        if type(sign) in _OPERATORS:
            return call(_OPERATORS[type(sign)], left, right)
        options = right.elts if isinstance(right, ast.Tuple) and right.elts else [right]
        among = Term("call", "or", tuple(call("==", left, option) for option in options))
        return among if isinstance(sign, ast.In) else Term("call", "not", (among,))

    match node:
        case ast.Name(id=name):
            token = tokens[int(name[1:])]
            if token.kind in ("column", "number", "text"):
                return Term(token.kind, token.value)  # type: ignore[arg-type]
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            if (token := tokens[int(name[1:])]).kind == "function":
                return call(token.value, *arguments)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return part(operand)
        case ast.UnaryOp(op=sign, operand=operand):
            return call(_OPERATORS[type(sign)], operand)
        case ast.BinOp(left=left, op=sign, right=right):
            return call(_OPERATORS[type(sign)], left, right)
        case ast.BoolOp(op=sign, values=values):
            return call(_OPERATORS[type(sign)], *values)
        case ast.IfExp(test=test, body=then, orelse=otherwise):
            return call("if", test, then, otherwise)
        case ast.Compare(left=left, ops=signs, comparators=others):
            pairs = tuple(map(comparison, [left, *others], signs, others))
            return pairs[0] if len(pairs) == 1 else Term("call", "and", pairs)
    raise _unreadable()


def _unreadable() -> WardlightError:
    return WardlightError(f"The formula cannot be read. {_HOW_TO_WRITE}")

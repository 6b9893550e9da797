"""Flags, from the options' declarations."""

from argparse import Action, ArgumentParser, Namespace
from typing import Any

from wardlight.api.options import Many, ManyFiles, declared, flag, given_twice


def add_options(parser: ArgumentParser, title: str, *groups: Any) -> None:
    section = parser.add_argument_group(title)
    exclusive: dict[str, Any] = {}
    for name, option in declared(*groups).items():
        if option.one_of and option.one_of not in exclusive:
            exclusive[option.one_of] = section.add_mutually_exclusive_group()
        add = exclusive.get(option.one_of, section).add_argument
        text, metavar = option.help, option.metavar
        if option.type in (Many, ManyFiles):
            add(flag(name), action="append", metavar=metavar, help=f"{text} (repeatable)")
        elif option.type is bool:
            add(flag(name), action="store_const", const=True, help=text)
        else:
            add(flag(name), type=option.parse, choices=option.choices, metavar=metavar, help=text)
        if off := option.help_if_off:
            add(flag(f"no_{name}"), action="store_const", const=False, dest=name, help=off)


def given(arguments: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if value is not None}


def refuse_repeats(parser: ArgumentParser) -> None:
    """Make every single-valued option that is added from here on refuse a second value."""
    for name in (None, "store"):
        parser.register("action", name, _StoreOnce)


class _StoreOnce(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: Any, typed: str | None = None
    ) -> None:
        before = getattr(namespace, self.dest)
        if typed and before not in (None, value):
            raise given_twice(typed, before, value)
        setattr(namespace, self.dest, value)

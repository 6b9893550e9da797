"""The options that `rank` shares with the commands that fit models."""

from argparse import ArgumentParser, ArgumentTypeError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--neighbours", type=int, default=10, metavar="K", help="for Relief")
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="of every random choice")


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)

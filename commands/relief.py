"""The options that `rank` shares with the commands that fit models."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from wardlight.core.relief import ALGORITHMS, DEFAULT_RELIEF, Relief


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--relief",
        choices=ALGORITHMS,
        default=DEFAULT_RELIEF.algorithm,
        help="on ranks (the default), or the classic algorithm as published",
    )
    parser.add_argument(
        "--neighbours", type=int, metavar="K", help="for Relief; by default, it suits the cohort"
    )
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="of every random choice")


def relief_from(arguments: Namespace) -> Relief:
    return Relief(arguments.relief, arguments.neighbours)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 0 to {2**31 - 1}")
    return int(text)

"""The options that say how models are prepared and validated."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from wardlight.commands import relief
from wardlight.core.fitting.training_set import Selection
from wardlight.core.models.entry import SCALINGS
from wardlight.core.validation.evaluation import Threshold
from wardlight.core.validation.splits import Validation


def add_arguments(parser: ArgumentParser) -> None:
    relief.add_arguments(parser)
    method = parser.add_argument_group("method")
    method.add_argument(
        "--features",
        type=_selection,
        default="all",
        metavar="all|relief|N",
        help="keep every predictor, those of positive Relief weight, or the top N",
    )
    method.add_argument("--scaling", choices=SCALINGS, help="by default robust, or rank for grnn")
    method.add_argument("--folds", type=int, default=10, metavar="K", help="up to one per patient")
    scheme = method.add_mutually_exclusive_group()
    scheme.add_argument("--repeats", type=int, default=1, metavar="R", help="of cross-validation")
    scheme.add_argument(
        "--holdout", type=float, metavar="SHARE", help="test once, on a share such as 0.375"
    )
    flagging = method.add_mutually_exclusive_group()
    flagging.add_argument(
        "--threshold", type=float, metavar="RISK", help="0 to 1; by default, the event rate"
    )
    flagging.add_argument(
        "--sensitivity", type=float, metavar="SHARE", help="set the threshold to reach this"
    )


def method_from(arguments: Namespace) -> dict[str, Any]:
    """Keyword arguments for `Recipe.of`."""
    return {
        "scaling": arguments.scaling,
        "selection": arguments.features,
        "relief": relief.relief_from(arguments),
        "seed": arguments.seed,
    }


def validation_from(arguments: Namespace) -> Validation:
    if arguments.holdout is not None:
        return Validation("holdout", test_share=arguments.holdout, seed=arguments.seed)
    return Validation("folds", arguments.folds, arguments.repeats, seed=arguments.seed)


def threshold_from(arguments: Namespace) -> Threshold:
    return Threshold(arguments.threshold, arguments.sensitivity)


def _selection(text: str) -> Selection:
    if text.isdecimal():
        return int(text)
    if text not in ("all", "relief"):
        raise ArgumentTypeError(f"'{text}' is not all, relief or a number")
    return "all" if text == "all" else "relief"

"""The `wardlight` command."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path
from types import FrameType

HOME = Path(__file__).resolve().parent
INTERRUPTED = 130
COMMANDS = {
    "inspect": "show how a file is read",
    "rank": "rank the predictors by Relief",
    "train": "validate a model, and save it or report on it",
    "compare": "run several models on the same folds",
    "rerun": "as train, from a saved analysis",
    "triage": "rank new patients with a saved model",
    "score": "rank patients by a bedside score, such as NEWS2",
    "validate": "evaluate a saved model on another cohort",
    "audit": "check past lists against what happened",
}


def open_dashboard(streamlit_flags: list[str]) -> int:
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(HOME / "dashboard.py"), *streamlit_flags], prog_name="wardlight")
    return 0


def run_command(words: list[str], owns_process: bool) -> int:
    if owns_process:
        # Modules last as long as the process, so searching them for garbage only wastes time.
        gc.disable()
    from wardlight.api.options import as_flags
    from wardlight.commands.flags import refuse_repeats
    from wardlight.core.errors import WardlightError

    parser = argparse.ArgumentParser(
        prog="wardlight",
        description="With no command, opens the dashboard and passes any flags on to Streamlit.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Only the chosen command is imported, since some take a second to load.
        if name == words[0]:
            module = import_module(f"wardlight.commands.{name}")
            refuse_repeats(command)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    if owns_process:
        gc.freeze()
        gc.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot hold every column name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = parser.parse_args(words)
        arguments.run(arguments)
    except WardlightError as error:
        print(f"wardlight: {error.worded(as_flags)}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        return 1
    except OSError as error:
        print(f"wardlight: {error.filename}: {error.strerror}.", file=sys.stderr)
        return 2
    return 0


def stop_at_ctrl_c(_: int, frame: FrameType | None) -> None:
    # A library that is loading may swallow the interruption, or turn it into an ImportError.
    if any("importlib._bootstrap" in f.f_code.co_filename for f, _ in traceback.walk_stack(frame)):
        os._exit(INTERRUPTED)
    raise KeyboardInterrupt


def main(words: list[str] | None = None) -> int:
    owns_process = words is None
    if words is None:
        words = sys.argv[1:]
        # Python's last search for garbage would add a fifth to a short command.
        atexit.register(gc.freeze)
    # Not where the caller ignores Ctrl-C, or handles it in its own way.
    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if takes_ctrl_c := is_usual and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, stop_at_ctrl_c)
    try:
        if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
            return open_dashboard(words)
        return run_command(words, owns_process)
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        if takes_ctrl_c:
            signal.signal(signal.SIGINT, signal.default_int_handler)


if __name__ == "__main__":
    sys.exit(main())

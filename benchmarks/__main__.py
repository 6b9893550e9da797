"""Run the named benchmarks, or all, each in a process of its own."""

import subprocess
import sys

ALL = [
    "relief", "ensembles", "networks", "kernels", "reading", "triage", "live", "lessons", "scale",
    "classroom", "compare", "recommended", "verdict", "relief_quality", "outliers",
    "survival", "ordered", "additive", "points", "joining", "deriving", "since", "alarms",
    "whole_commands", "class_wait", "heavy_work",
]  # fmt: skip

results = [
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]) for name in sys.argv[1:] or ALL
]
sys.exit(max(result.returncode != 0 for result in results))

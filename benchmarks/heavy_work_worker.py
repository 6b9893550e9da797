"""Time one fold of ten for each model, in the checkout that is the working directory.

The arguments are the prefix of that checkout's modules, a cohort, and the models if not all.
"""

import json
import sys
import time
from importlib import import_module

import numpy as np

sys.path.insert(0, "")
prefix, name, *models = sys.argv[1:]
lineup, splits, studies = (
    import_module(f"{prefix}core.validation.{module}") for module in ("lineup", "splits", "study")
)
if name.isdigit():
    sample = import_module("benchmarks.datasets").simulated_sample(int(name))
else:
    sample = import_module("benchmarks.binary_cohorts").load(name)
few = studies.Study(sample.take(np.arange(0, len(sample), len(sample) // 100)))
study = studies.Study(sample, splits.Validation(folds=10))
FOLD = 1  # the first also looks inside the model, which the other nine do not
test, results = study.splits.each[FOLD].test, []
for each in lineup.standard_lineup("binary"):
    if each.recipe.model in models or not models:
        few._test(each.recipe, FOLD)  # compiles its kernels
        started = time.process_time()
        errors = study._test(each.recipe, FOLD).predicted - sample.y[test]
        seconds, brier = time.process_time() - started, float(np.mean(errors**2))
        results.append({"label": each.label, "seconds": seconds, "brier": brier})
json.dump({"test": test.tolist(), "models": results}, sys.stdout)

"""A checkout's folder may have any name. From inside it, this loads that folder as `wardlight`."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

spec = spec_from_file_location(__name__, Path(__file__).with_name("__init__.py"))
assert spec is not None
assert spec.loader is not None
sys.modules[__name__] = package = module_from_spec(spec)
spec.loader.exec_module(package)

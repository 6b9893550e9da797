PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SOURCE := __init__.py cli.py dashboard.py api commands core data lessons pages

.PHONY: run test test-fast lint bench

run: $(VENV)/.installed
	$(BIN)/python -m streamlit run dashboard.py

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto --dist loadfile --durations=20

test-fast: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto --dist loadfile -m "not slow and not browser"

# The checkers know a package by its folder, so the source is linked into one named `wardlight`.
lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf .lint/wardlight && mkdir -p .lint/wardlight
	ln -s $(addprefix ../../,$(SOURCE)) .lint/wardlight
	cd .lint && $(abspath $(BIN))/mypy --config-file ../pyproject.toml -p wardlight
	cd .lint && $(abspath $(BIN))/lint-imports ../pyproject.toml

# One at a time: `make bench ONLY="relief live"`.
bench: $(VENV)/.installed-dev $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(VENV)/.installed: requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1" -r requirements.txt || { \
		echo "Wardlight installs with Python 3.11 to 3.13 on Linux, Apple silicon and x86-64 Windows."; \
		echo "Intel Macs and Windows on Arm are not supported. See README.md."; exit 1; }
	touch $@

# The requirements are repeated so that pip cannot downgrade one to suit a tool or a peer.
$(VENV)/.installed-%: $(VENV)/.installed pyproject.toml
	$(BIN)/python -m pip install --quiet -r requirements.txt --group $*
	touch $@

# Each target installs what it needs into $(VENV). Without make, see the README's pip commands.
SUITABLE = -c "import sys; sys.exit(sys.version_info < (3, 11))"
# The versions that fslib is tested with come first, since a newer one may still lack packages.
CANDIDATES = python3.14 python3.13 python3.12 python3.11 python3.15 python3 python
PYTHON ?= $(shell for name in $(CANDIDATES); do $$name $(SUITABLE) 2>/dev/null && { echo $$name; break; }; done)
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
MARKERS ?= not release and not twice and not thorough
# iCloud marks the files in $(VENV) as hidden, and Python then skips the one that points to fslib.
export PYTHONPATH := $(CURDIR)

.PHONY: FORCE lab test test-quick test-release test-oldest lint outputs tutorials docs bench

lab: $(VENV)/.course  ## open the course in JupyterLab
	$(BIN)/fslib lab $(ARGS)

test test-quick test-release test-oldest: export FSLIB_OFFLINE = 1

test: $(VENV)/.dev  ## the tests, with every lecture and homework
	$(BIN)/python -m pytest -n auto --dist worksteal -m "$(MARKERS)" $(ARGS)

test-quick: $(VENV)/.dev  ## the tests that take under a few seconds each
	$(BIN)/python -m pytest -n auto --dist worksteal -m "not release and not slow and not thorough" $(ARGS)

test-release: $(VENV)/.dev  ## clean installs, a class of 200, the lectures on real data
	$(BIN)/python -m pytest -m release $(ARGS)

test-oldest: $(VENV)/pyvenv.cfg  ## the tests, on the lowest versions that pyproject.toml allows
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --clear --python $(BIN)/python $(VENV)-oldest
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(VENV)-oldest --resolution lowest-direct --editable ".[$(EXTRAS_dev)]"
	$(VENV)-oldest/$(notdir $(BIN))/python -m pytest -n auto --dist worksteal -m "$(MARKERS)" $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

outputs: $(VENV)/.dev  ## renews the lectures' saved outputs from the real data; ARGS=03 for one
	$(BIN)/python -m scripts.lecture_outputs $(ARGS)

tutorials: $(VENV)/.dev  ## renews the tutorials' outputs and screenshots; ARGS=own-data for one
	$(BIN)/python -m scripts.tutorials $(ARGS)

docs: $(VENV)/.dev  ## the site, in docs/_build/html
	$(BIN)/python -m sphinx -W --keep-going -b html -d docs/_build/doctrees docs docs/_build/html

bench: $(VENV)/.bench  ## rewrites docs/benchmarks.md
	$(BIN)/python -m pip install --quiet --no-deps xges  # it asks for NumPy 1, but runs with 2
	$(BIN)/python -m benchmarks --page

# The environment is made again if its Python is gone or too old, or is not the one asked for.
WHICH = -c "import sys; print(sys.base_prefix, sys.version)"
$(VENV)/pyvenv.cfg: FORCE
	@if $(BIN)/python $(SUITABLE) 2>/dev/null && { [ "$(origin PYTHON)" = file ] || \
	  [ "$$($(BIN)/python $(WHICH))" = "$$($(PYTHON) $(WHICH))" ]; }; then exit 0; fi; \
	if ! $(or $(PYTHON),false) $(SUITABLE) 2>/dev/null; then \
	  echo "fslib needs Python 3.11 or later, and $(if $(PYTHON),$(PYTHON) is older or missing,none was found)."; \
	  echo "Install one from python.org, or name yours: make lab PYTHON=/path/to/python3"; exit 1; fi; \
	$(PYTHON) -m venv $(if $(wildcard $@),--clear) $(VENV)

EXTRAS_course = course
EXTRAS_dev = course,cluster,dev
EXTRAS_bench = course,cluster,dev,bench

$(VENV)/.course $(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml $(VENV)/pyvenv.cfg
	@echo "Installing into $(VENV). The first time, this takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS_$*)]"
	@touch $@

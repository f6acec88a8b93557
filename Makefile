# Needs only make and Python 3.14 or later. Each target sets up what it lacks.
# A version manager that lacks the version in .python-version refuses python3 here, but not in /.
FIND_PYTHON = python3 -c "import sys; print(sys.executable)"
PYTHON ?= "$(shell $(FIND_PYTHON) 2>/dev/null || (cd / && $(FIND_PYTHON)))"
# A second Python needs an environment of its own, as in: make test PYTHON=python3.15 VENV=.venv-3.15
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint bench bench-opendsm clean

# Overrides go in ARGS, as in: make run ARGS="optimizer=pso dataset=uci_energy"
run: $(VENV)/installed
	$(BIN)/energy-tune optimizer=hoa model=svr $(ARGS)

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ARGS names the parts to run, as in: make bench ARGS="headline one_fit"
bench: $(VENV)/installed-dev .venv-peers/installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE -u PYTHONDONTWRITEBYTECODE $(BIN)/python -m benchmarks $(ARGS)

# OpenDSM's side of the parts savings and bills, as in: make bench-opendsm INDEX=index.csv
bench-opendsm: .venv-opendsm/installed
	.venv-opendsm/bin/python -m benchmarks.peers.savings $(INDEX)
	.venv-opendsm/bin/python -m benchmarks.peers.bills $(INDEX)

clean:
	rm -rf $(VENV) .venv-* build dist src/*.egg-info

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

# The peers get an environment of their own. mealpy pins a NumPy that has no build for this Python.
.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q -r $<
	.venv-peers/bin/pip install -q --no-deps mealpy==3.0.3
	touch $@

.venv-opendsm/installed:
	$(PYTHON) -m venv .venv-opendsm
	.venv-opendsm/bin/pip install -q opendsm==1.2.7 "multimethod<2"
	touch $@

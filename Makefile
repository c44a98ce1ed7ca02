PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Tests that take a while run side by side; most of their time is spent waiting for a daemon.
JOBS ?= 3

.PHONY: demo test lint bench

demo: $(VENV)/.installed
	$(BIN)/fusty demo

test: $(VENV)/.developing
	$(BIN)/pytest -n $(JOBS) --dist worksteal $(ARGS)

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.developing
	$(BIN)/python benchmarks/run.py $(ARGS)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.developing: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

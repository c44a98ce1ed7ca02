PYTHON ?= python3
BIN := .venv/bin
# Tests that take a while run side by side; most of their time is spent waiting for a daemon.
JOBS ?= 3

.PHONY: demo test lint bench

demo: .venv/.installed
	$(BIN)/fusty demo

test: .venv/.developing
	$(BIN)/pytest -n $(JOBS) $(ARGS)

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.developing
	$(BIN)/python benchmarks/run.py $(ARGS)

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.developing: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PEERS := build/interop
NODE_PACKAGES := @google/gemini-cli@0.72.0 @modelcontextprotocol/inspector@2.19.0 @modelcontextprotocol/conformance@0.1.9

.PHONY: demo test lint interop

demo: $(VENV)/.product
	@$(BIN)/skillsmith demo

test: $(VENV)/.test
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Real third-party clients and a real agent, against a scripted model. Needs Node.js 20 or later.
interop: $(VENV)/.test $(PEERS)/.installed
	$(BIN)/python -m pytest -q -m interop tests/interop

$(PEERS)/.installed: Makefile
	npm install --silent --ignore-scripts --no-audit --no-fund --no-package-lock --prefix $(PEERS) $(NODE_PACKAGES)
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ $(VENV)/.product

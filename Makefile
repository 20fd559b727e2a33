PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Bytecode is kept whatever the environment says: compiling takes longer than many tests.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -q
PIP := -m pip install --quiet --disable-pip-version-check
NODE_PACKAGES := @google/gemini-cli@0.72.0 @microsoft/jest-sarif@1.0.0-beta.0 \
	@modelcontextprotocol/inspector@2.19.0 @modelcontextprotocol/conformance@0.1.9 skills@1.5.18

.PHONY: demo test quick lint docs interop package bench

demo: $(VENV)/.product
	@$(BIN)/skillsmith demo

test: $(VENV)/.test
	$(PYTEST) -n auto --dist worksteal

# Some of each test file. A file stays with one worker, which counts its share of the time.
# The folders that are left out start many processes, or a server, for each test.
quick: $(VENV)/.test
	$(PYTEST) -n auto --dist loadfile --quick $(addprefix --ignore tests/,faults agents revisions hints mcp)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.product
	$(BIN)/python -m skillsmith.cli.reference > docs/commands.md

# Real third-party clients, a real agent with a scripted model, browsers and git's filters.
# Needs Node.js 22, Chromium, Firefox, Git LFS, git-crypt and GnuPG.
interop: $(VENV)/.test $(VENV)/.interop build/interop/.installed
	$(PYTEST) -m interop tests/interop

# Build the sdist, and the wheel from it; then use the wheel outside the checkout.
package: $(VENV)/.package
	rm -rf dist
	$(BIN)/python -m build --quiet
	PYTHON=$(PYTHON) .ci/stranger dist/*.whl

# SKILLS=DIR measures on your own skills. PARTS="peers scale" runs only those.
bench: build/bench/peers/.installed | build/bench/ours/bin/python
	build/bench/ours/bin/python $(PIP) .
	build/bench/ours/bin/python -m bench --peers build/bench/peers/bin $(if $(SKILLS),--skills "$(SKILLS)") \
		$(if $(TRANSCRIPTS),--transcripts "$(TRANSCRIPTS)") $(PARTS)

$(BIN)/python build/bench/ours/bin/python build/bench/peers/bin/python: %/bin/python:
	$(PYTHON) -m venv $*

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.interop $(VENV)/.package: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable '.[$*]'
	@touch $@ $(VENV)/.product

build/interop/.installed: Makefile
	npm install --silent --ignore-scripts --no-audit --no-fund --no-package-lock --prefix $(@D) $(NODE_PACKAGES)
	@touch $@

build/bench/peers/.installed: Makefile | build/bench/peers/bin/python
	$(@D)/bin/python $(PIP) agnix==0.59.3 skillsaw==0.22.0
	@touch $@

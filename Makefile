PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: chat test train train-parser train-matcher lint web web-check pins reference picture benchmarks

chat: .venv/installed
	@$(BIN)/assistant chat

# Hundreds of commands are run, and where Python may not write bytecode each would compile the package again.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q assistant
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict assistant
	$(BIN)/lint-imports

# Only these two need Node. The built app is committed.
web: web/node_modules
	cd web && npm run --silent build

web-check: web/node_modules .venv/installed
	$(BIN)/python -m scripts.openapi
	cd web && npm run --silent check && OUT=../build/web npm run --silent build
	@diff --recursive --brief build/web assistant/server/web/static || { echo 'Run `make web`.'; exit 1; }

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	@touch $@

# torch is needed for nothing else. Its CPU build is enough.
train: .venv/installed
	$(INSTALL) '.[train]'
	THREADS=1 $(MAKE) --jobs 2 train-parser train-matcher

train-parser:
	$(BIN)/python -m training.parser
	$(BIN)/python -m training.parser_scores

train-matcher:
	$(BIN)/python -m training.matcher

pins: .venv/installed-dev
	$(BIN)/python -m scripts.check_pins

reference: .venv/installed
	$(BIN)/python -m scripts.reference

picture: .venv/installed-dev
	$(BIN)/python -m scripts.screenshot
	$(BIN)/python -m scripts.web_picture

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks $(DATA)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv (a minute or two, once)"
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed

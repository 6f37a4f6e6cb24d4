# Every target does its own set-up in .venv. Only Python 3.11+ and make are needed.

PYTHON ?= python3
COMPILE ?= yes
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
SOURCES = $(shell find kafkasim actors protocol -name '*.py' 2>/dev/null)
MAYBE_COMPILE := $(if $(filter no,$(COMPILE)),,compile)

.PHONY: help run compile test test-slow lint bench dashboard dev

help:
	@echo 'make run        serve the demo, or SCENARIO=name-or-file, with ARGS="--speed 10"'
	@echo 'make compile    compile the hot paths, as run and bench do unless COMPILE=no'
	@echo 'make test       run the tests, with ARGS="-k leader"'
	@echo 'make test-slow  run the tests that need other programs or much time'
	@echo 'make lint       check style, types and imports'
	@echo 'make bench      measure speed and memory'
	@echo 'make dashboard  regenerate dashboards/kafkasim.json'
	@echo 'make dev        only install the development tools'

run: .venv/.run-installed $(MAYBE_COMPILE)
	$(BIN)/kafkasim serve $(if $(SCENARIO),"$(SCENARIO)") $(ARGS)

test: dev
	$(BIN)/pytest -n auto -m 'not slow' $(ARGS)

test-slow: dev
	$(BIN)/pytest -n auto --dist loadgroup -m slow $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy benchmarks dashboards fidelity .ci hatch_build.py
	$(BIN)/lint-imports

bench: dev $(MAYBE_COMPILE)
	$(BIN)/python -m benchmarks $(ARGS)

dashboard: dev
	$(BIN)/python -m dashboards

dev: .venv/.dev-installed

compile: .venv/.compiled

# If it fails, plain Python still works. The mark has the time at which it began.
.venv/.compiled: $(SOURCES) pyproject.toml $(wildcard hatch_build.py) | .venv/.run-installed
	@echo 'Compiling kafkasim, which takes a minute or two. COMPILE=no skips this.'
	@touch $@.new
	-@HATCH_BUILD_HOOKS_ENABLE=true $(INSTALL) --no-deps --editable .
	@$(BIN)/kafkasim --version
	@mv $@.new $@

.venv/.run-installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing kafkasim in .venv'
	@$(INSTALL) --editable .
	@touch $@

.venv/.dev-installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing kafkasim and its development tools in .venv'
	@$(INSTALL) --editable '.[dev]'
	@# Hundreds of tests start the command, and Python may have been told to save no bytecode.
	@$(BIN)/python -m compileall -q kafkasim actors protocol
	@touch $@ .venv/.run-installed

# pip marks a finished environment: a failed `python -m venv` leaves bin/python behind.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "kafkasim needs Python 3.11 or later, but '$(PYTHON) --version' says: $$($(PYTHON) --version 2>&1)"; \
	  echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; \
	  exit 1; } >&2
	$(PYTHON) -m venv .venv

# `make run` and `make test` set up .venv first. PYTHON=... picks the interpreter for it.
# Versions up to 3.12 come first: they have python-rtmidi, and supriya-midi is still in beta.
USABLE = -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for python in python3.12 python3.11 python3 python python3.13 python3.14; do \
	$$python $(USABLE) >/dev/null 2>&1 && echo $$python && break; done)
BIN = .venv/bin

.PHONY: run test quick lint bench

run: .venv/has-app
	@$(BIN)/lifemusic $(ARGS)

test: .venv/has-dev
	$(BIN)/python -m pytest -n 2 $(ARGS)

quick: .venv/has-dev
	$(BIN)/python -m pytest -n 2 -m 'not slow and not system' $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-bench
	for name in engine isotropic rules startup music songs drawings band sound rendering stems variations discover live window latency link video release; do $(BIN)/python -m benchmarks.$$name || exit; done

.venv/has-app: pyproject.toml | $(BIN)/pip
	@echo "Installing lifemusic into .venv; this takes a minute, once."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/has-app $@

.venv/has-bench: .venv/has-dev
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[bench]'
	@touch $@

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "lifemusic needs Python 3.11 or later with venv (apt install python3-venv)" >&2; exit 1; }
	$(PYTHON) -m venv .venv

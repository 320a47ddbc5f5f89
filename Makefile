# `make` sets up .venv and builds every experiment. docs/reference/architecture.md lists the other targets.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# With no hub and an empty cache, the tests do the same on every machine.
OFFLINE := HF_HUB_OFFLINE=1 HF_HUB_CACHE=$(CURDIR)/.venv/no-models

# Stages run `python`, which must be the environment's.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all setup test test-pretrained test-ui test-routine test-wheel lint check-lock requirements

# The lock is rewritten first, as the installed libraries may differ from those of the last commit.
all: setup
	@$(BIN)/python -m tensorrail.workspace.lock
	$(BIN)/dvc repro
	@$(BIN)/tensorrail show

setup: $(READY) .git

test: setup
	$(OFFLINE) $(BIN)/pytest --numprocesses 2 --dist loadfile

test-pretrained: setup
	$(BIN)/pytest tests/models/forecasters/published_weights.py tests/models/backbones/published_dinov2.py

test-ui: setup
	$(BIN)/pytest -m browser

test-routine: setup
	$(OFFLINE) $(BIN)/pytest --numprocesses 2 -m routine

test-wheel: setup
	$(BIN)/pytest -m wheel

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-lock: setup
	$(BIN)/python .ci/check_lock.py

# Keeps the pins that still fit pyproject.toml. `make requirements UPGRADE=--upgrade` renews them all.
# h5py is left to TensorFlow, whose wheels ask for different releases of it on different Pythons.
requirements: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--no-emit-package h5py $(UPGRADE) pyproject.toml --output-file requirements.txt

$(READY): requirements.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.txt --editable .
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("error: this needs Python 3.11 or newer; name one, as in `make PYTHON=python3.12`")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt uv

# DVC needs a git repository. A download has none, unless it was committed to one further up.
.git:
	@git ls-files --error-unmatch dvc.yaml >/dev/null 2>&1 || git init --quiet --initial-branch=main

# Every target sets up what it needs in $(VENV). Set-up talks on standard error only.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet -r requirements.txt -c requirements-dev.txt
PACKAGE := setup.py pyproject.toml $(wildcard requirements*.txt upstream/*.* upstream/patches/*)

# The sentence reaches the command through the environment, so neither make nor the shell reads it.
override TEXT := $(value TEXT)
export TEXT

.PHONY: test lint parse bench spacy-model

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

parse: $(VENV)/.base
	@$(BIN)/amr-gs parse $(ARGS) $${TEXT:+-- "$$TEXT"}

bench: $(VENV)/.bench spacy-model
	$(BIN)/python -m benchmarks $(ARGS)

# spaCy's small English model, for the benchmarks' peer and for the tests that tag raw text.
spacy-model: $(VENV)/.spacy-model

$(VENV)/.spacy-model: | $(VENV)/.base
	if command -v micromamba >/dev/null; then \
	  micromamba create --quiet --yes --no-deps --prefix $(abspath $(VENV))/conda \
	    --channel conda-forge spacy-model-en_core_web_sm && \
	  find $(VENV)/conda -name 'en_core_web_sm*' -prune \
	    -exec sh -c 'cp -R "$$0" $(VENV)/lib/python*/site-packages' {} \; ; \
	else $(BIN)/python -m spacy download en_core_web_sm; fi
	$(BIN)/python -c 'import en_core_web_sm'
	@touch $@

$(VENV)/.base: $(PACKAGE)
	@echo "Installing into $(VENV)" >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@$(PIP) --editable . >&2
	@touch $@

$(VENV)/.dev: $(VENV)/.base
	$(PIP) --editable '.[dev,plots,ray]'
	@touch $@

$(VENV)/.bench: $(VENV)/.base
	$(PIP) --editable '.[bench]'
	@touch $@

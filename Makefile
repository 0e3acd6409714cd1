PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
TS := clients/typescript
SCHEMA := $(BIN)/kithbase spectacular --format openapi-json

.PHONY: run install test lint types bench train lock

run: install
	@exec $(BIN)/kithbase up --demo --port $(PORT)

install: .venv/.installed

test: .venv/.installed-dev $(TS)/node_modules/.installed
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile

lint: .venv/.installed-dev $(TS)/node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy .
	$(BIN)/lint-imports
	$(BIN)/kithbase makemigrations --check --dry-run
	npm --prefix $(TS) run --silent lint
	$(SCHEMA) | npm --prefix $(TS) run --silent types -- --check

# Brings both clients up to date after a change to the API.
types: .venv/.installed-dev $(TS)/node_modules/.installed
	$(SCHEMA) --file .venv/openapi.json
	npm --prefix $(TS) run --silent types < .venv/openapi.json
	$(BIN)/python clients/python/follow_schema.py < .venv/openapi.json
	$(BIN)/ruff format --quiet clients/python

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.speed $(ARGS)

# training/README.md explains the steps.
train: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet "torch>=2.13"
	$(BIN)/python -m training.reader.fit $(ARGS)
	$(BIN)/python -m training.secrets.fit
	$(BIN)/python -m training.reader.calibrate
	$(BIN)/python -m training.secrets.gate
	$(BIN)/python -m training.judge.fit
	$(BIN)/python -m training.judge.fit --start memory/conflicts/weights
	$(BIN)/python -m training.judge.calibrate
	$(BIN)/python -m training.router.fit
	$(BIN)/python -m training.ranking.question_model
	$(BIN)/python -m training.ranking block $(TIMELINES)

# Needs uv. The locks hold for every platform and Python version that pyproject.toml allows.
lock:
	uv pip compile -q pyproject.toml --universal --no-header --no-annotate -o requirements.txt
	uv pip compile -q pyproject.toml --universal --no-header --no-annotate --extra dev \
		-c requirements.txt -o requirements-dev.txt

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"Kithbase needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	@echo "Installing Kithbase into .venv; the first time takes a minute or two."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements-dev.txt
	@touch $@

$(TS)/node_modules/.installed: $(TS)/package-lock.json
	@command -v npm >/dev/null || { echo "The TypeScript client needs Node.js 20 or later."; exit 1; }
	npm --prefix $(TS) ci --no-audit --no-fund --loglevel error
	@touch $@

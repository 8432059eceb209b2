PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint format requirements

run: .venv/installed
	$(BIN)/tagloom serve --demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=3 $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow $(ARGS)

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	TAGLOOM_HOME=.venv/lint-home $(BIN)/mypy
	npm run --silent check

format: .venv/installed-dev node_modules
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	npm run --silent format

# Pin what pyproject.toml asks for. This one needs uv.
requirements:
	uv pip compile --quiet --universal --no-header --python-version 3.11 pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --no-header --python-version 3.11 pyproject.toml --extra dev \
		--constraint requirements.txt --no-annotate -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	@echo "Installing into .venv. The first time, this takes a minute or two."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

node_modules: package-lock.json
	npm ci --silent
	touch $@

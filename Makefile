PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt

.PHONY: demo test lint constraints

demo: .venv/demo
	$(BIN)/curate demo

test: .venv/dev
	$(BIN)/python -c "from labelstudio.server import install; install()"
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate --output-file constraints.txt pyproject.toml

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/demo: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[demo]"
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[demo,cluster,dev]"
	touch $@

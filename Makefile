# Each target sets up what it needs in .venv. PYTHON must be 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt

.PHONY: demo test lint extras bench constraints

demo: $(BIN)/uv
	$(INSTALL) --editable .
	$(BIN)/textdrift demo

test: $(BIN)/uv
	$(INSTALL) --editable '.[faust,registry]' --group dev
	$(BIN)/pytest --numprocesses 2

lint: $(BIN)/uv
	$(INSTALL) --editable '.[faust,registry]' --group dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Several gigabytes. Without them, the tests of the papers' heavier methods are skipped.
extras: $(BIN)/uv
	$(INSTALL) --editable '.[spacy,torch]'

# For example: make bench NAME=speed ARGS="--data banking77"
NAME ?= detection
bench: $(BIN)/uv
	$(INSTALL) --editable . --group dev --group bench
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m benchmarks.$(NAME) $(ARGS)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --all-extras --group dev --group bench \
		--no-header --no-annotate --upgrade --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==0.14.0

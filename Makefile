# Every target sets up what it needs, given only Python 3.11 or later, pip and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-slow lint wheel-check lowest-check benchmark schema lock

demo: $(VENV)/.product
	$(BIN)/certify run --seed demo

test: $(VENV)/.tools
	$(BIN)/pytest -q -n auto -m "not slow"

test-slow: $(VENV)/.tools
	$(BIN)/pytest -q -n auto -m slow

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/.tools
	bash .ci/wheel-check $(BIN)/python

lowest-check: $(VENV)/.tools
	bash .ci/lowest-check $(BIN)/python

benchmark: $(VENV)/.tools
	$(BIN)/python -m benchmarks $(ARGS)

schema: $(VENV)/.product
	$(BIN)/python -c 'import json; from reports.results import Results; print(json.dumps(Results.model_json_schema(mode="serialization"), indent=1))' > docs/results.schema.json

# Only this target needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file requirements.lock

# Some systems ship Python without ensurepip. There, the system's pip fills the environment.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || \
		($(PYTHON) -m venv --without-pip $(VENV) && $(PYTHON) -m pip --python $(BIN)/python install pip)

$(VENV)/.product: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --constraint requirements.lock --editable .
	touch $@

$(VENV)/.tools: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --constraint requirements.lock --editable '.[dev]'
	touch $@ $(VENV)/.product

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# Node comes from the environment too, so nobody has to install it.
export PATH := $(BIN):$(PATH)

# Installing builds the JavaScript, so a change to it installs again.
BUILD_INPUTS := pyproject.toml $(shell find js -name node_modules -prune -o -type f -print)

# The tests of one file share their kernels and servers.
IN_PARALLEL := --numprocesses 2 --dist loadfile
FRAME_TESTS := tests/sources tests/charts tests/query tests/conversation/test_turns.py

.PHONY: lab test test-all check browser bench train docs

lab: $(VENV)/with-lab
	$(BIN)/jupyter lab --allow-root notebooks/tour.ipynb

test: check browser
	$(BIN)/pytest -m "not services" $(IN_PARALLEL)

test-all: test $(VENV)/with-test-all $(VENV)/oldest-pandas
	$(BIN)/pytest -m services
	PYTHONPATH=$(abspath $(VENV))/oldest-pandas $(BIN)/pytest -m "not services" $(IN_PARALLEL) $(FRAME_TESTS)

check: $(VENV)/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd js && $(BIN)/npm run check

browser: $(VENV)/with-test
	$(BIN)/python -m tests.browser.install

bench: browser $(VENV)/with-bench
	$(BIN)/python -m benchmarks.charts
	$(BIN)/python -m benchmarks.networks
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.reader

train: $(VENV)/with-train
	OMP_NUM_THREADS=1 $(BIN)/python -m training

docs: browser
	$(BIN)/python -m docs.make_reference
	$(BIN)/python -m docs.make_screenshot

$(VENV)/with-%: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

$(VENV)/oldest-pandas: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target $@ "pandas==2.2.*" pytz tzdata

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

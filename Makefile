PYTHON ?= python3
ARGS ?=

# Between them these run every kernel, which the last one checks.
KERNEL_TESTS = $(patsubst %,tests/test_%.py,lanes rank_table binary_metrics ranking_averages \
	classification containers thresholds sampling bootstrap bands groups choose_threshold \
	chem_similarity hostile_input) tests/bounds_audit.py

.PHONY: demo test test-bounds bench lint check-package
.DEFAULT_GOAL := demo

demo: .venv-all/installed
	.venv-all/bin/python -m fastroc demo $(ARGS)

test: .venv-dev/installed
	.venv-dev/bin/python -m pytest $(ARGS)

test-bounds: .venv-dev/installed
	NUMBA_BOUNDSCHECK=1 .venv-dev/bin/python -m pytest $(KERNEL_TESTS) $(ARGS)

bench: .venv-bench/installed
	.venv-bench/bin/python -m pytest benchmarks $(ARGS)

lint: .venv-dev/installed
	.venv-dev/bin/python -m ruff check .
	.venv-dev/bin/python -m ruff format --check .
	.venv-dev/bin/python -m mypy fastroc
	.venv-dev/bin/lint-imports --no-cache

check-package:
	.ci/check-package $(PYTHON) $(ARGS)

# One environment for each extra. The stamp comes last, so an interrupted install is resumed.
.venv-%/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("fastroc needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --editable '.[$*]'
	@touch $@

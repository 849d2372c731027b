PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# Later versions crash on Node 20.
CI_LOCAL := gitlab-ci-local@4.73.0

.PHONY: demo test lint docs install tools constraints

demo: $(READY)
	@$(BIN)/mergeguard demo

# The CI templates' tests need gitlab-ci-local. Where it cannot be installed, they skip and say why.
test: lint
	@if command -v npm >/dev/null; then $(MAKE) --no-print-directory tools || true; fi
	$(BIN)/pytest -n auto --dist loadgroup -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python -m tools.reference
	$(BIN)/mergeguard schema > docs/policy.schema.json

install: $(READY)

tools: .tools/$(CI_LOCAL)

.tools/$(CI_LOCAL):
	npm install --prefix .tools --silent --ignore-scripts --no-audit --no-fund --no-update-notifier $(CI_LOCAL)
	@touch $@

# Adds pins for new dependencies and keeps the others. UPGRADE=--upgrade moves them all.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate $(UPGRADE) pyproject.toml --output-file constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

$(READY): $(BIN)/uv pyproject.toml constraints.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	@touch $@

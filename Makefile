# Needs cargo and Python 3.11 or later. Python packages go into .venv.
PYTHON ?= python3

export VIRTUAL_ENV := $(CURDIR)/.venv
export PATH := $(VIRTUAL_ENV)/bin:$(PATH)
BIN := .venv/bin

.PHONY: test lint build browser

test: build browser
	cargo test --locked --release --package dotsrs-core
	$(BIN)/pytest

lint: build
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(BIN)/mypy --strict

build: .venv/installed
	$(BIN)/maturin develop --locked --release

# The tests of the HTML reports drive Chromium. Only root can install it.
browser:
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ]; then \
		apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core; \
	else echo "Install Chromium to test the HTML reports." >&2; fi

.venv/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --group dev
	touch $@

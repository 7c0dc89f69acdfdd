PYTHON ?= python3
KAFKA_PORT ?= 9092
BIN := .venv/bin

.PHONY: demo install test lint format kafka lock

demo: install  ## Watch IMDB reviews go through every service
	$(BIN)/altext demo

install: .venv/demo.installed  ## Put altext and the demo data in .venv

test: lint  ## Every check and test
	$(BIN)/pytest

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: .venv/dev.installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

kafka: install  ## A local broker, for people without Docker; needs Java 17 and Maven
	PYTHONPATH=services $(BIN)/python -m local_kafka .kafka $(KAFKA_PORT)

lock: .venv/dev.installed  ## Pin the dependencies again after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock pyproject.toml

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("altext needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing altext[$*] into .venv"
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$*]'
	@touch $@

.PRECIOUS: .venv/%.installed

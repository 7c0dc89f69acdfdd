PYTHON ?= python3
KAFKA_PORT ?= 9092
BIN := .venv/bin
# Many tests wait for other processes, so there is one worker more than there are cores.
PARALLEL := --numprocesses $(shell $(PYTHON) -c 'import os; print(min(os.cpu_count() + 1, 8))') --dist loadfile

.PHONY: demo install check test lint format kafka chaos lock bench bench-handover bench-ablation bench-alone bench-live bench-recovery bench-web bench-interfaces

demo: install  ## Watch IMDB reviews go through every service
	$(BIN)/altext demo

install: .venv/demo.installed  ## Put altext and the demo data in .venv

check: lint  ## Lint and the quick tests
	$(BIN)/pytest $(PARALLEL) -m 'not slow'

test: lint  ## Every check and test
	$(BIN)/pytest $(PARALLEL)

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: .venv/dev.installed
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

kafka: install  ## A local broker, for people without Docker; needs Java 17 and Maven
	PYTHONPATH=services $(BIN)/python -m local_kafka .kafka $(KAFKA_PORT)

chaos: install  ## Kill and freeze the services, then audit the log; needs Java 17, Maven and kcat
	PYTHONPATH=services $(BIN)/python -m chaos $(ARGS)

bench: .venv/bench.installed .venv-peers/installed  ## altext beside its peers; STREAMS=FOLDER adds your files
	OMP_NUM_THREADS=1 PYTHONPATH=services $(BIN)/python -m benchmarks $(if $(STREAMS),--streams '$(STREAMS)') $(ARGS)

bench-handover: .venv/bench.installed  ## Exported models beside the running learner, and their confidence; takes STREAMS too
	OMP_NUM_THREADS=1 PYTHONPATH=services $(BIN)/python -m benchmarks.handover $(if $(STREAMS),--streams '$(STREAMS)') $(ARGS)

bench-ablation: .venv/bench.installed  ## What each of the learner's mechanisms is worth; needs STREAMS
	OMP_NUM_THREADS=1 PYTHONPATH=services $(BIN)/python -m benchmarks.ablation --streams '$(STREAMS)' $(ARGS)

bench-alone: .venv/bench.installed  ## Class names, many labels, a long stream, and the service on Kafka
	OMP_NUM_THREADS=1 PYTHONPATH=services $(BIN)/python -m benchmarks.alone $(ARGS)

bench-live: .venv/bench.installed .venv-peers/installed  ## Drift, slow labelers and the strategies; takes STREAMS too
	OMP_NUM_THREADS=1 PYTHONPATH=services $(BIN)/python -m benchmarks.live $(if $(STREAMS),--streams '$(STREAMS)') $(ARGS)

bench-recovery: install  ## The time to restart on a long log, and one learner beside two
	OMP_NUM_THREADS=1 PYTHONPATH=services $(BIN)/python -m benchmarks.recovery $(ARGS)

bench-web: .venv/dev.installed  ## The labeling page, alone and with twenty people; needs Chromium
	PYTHONPATH=services $(BIN)/python -m benchmarks.web cards
	PYTHONPATH=services $(BIN)/python -m benchmarks.web team

bench-interfaces: install  ## Every feature through every interface; ARGS names a labelled file
	PYTHONPATH=services $(BIN)/python -m benchmarks.interfaces $(ARGS)

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	@touch $@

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

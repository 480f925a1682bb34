PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: book test lint lab students notebooks reproduce bench

book: $(READY)
	$(BIN)/jupyter-book build . --all --warningiserror --keep-going

# One thread each: two workers whose BLAS threads wait for each other are several times slower.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --nbval --nbval-current-env --nbval-cell-timeout 900 -n 2 --dist loadscope

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: $(READY)
	$(BIN)/jupyter lab notebooks

students: $(READY)
	$(BIN)/python scripts/student_copies.py _build/students $(BOOK)

notebooks: $(READY)
	$(BIN)/python scripts/refresh_notebooks.py $(ONLY)

reproduce: $(READY)
	$(BIN)/python -m thesislib.experiments
	$(BIN)/python scripts/refresh_notebooks.py

bench: $(READY)
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ONLY)

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

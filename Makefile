# Each target first sets up .venv, with the versions in constraints.txt.
PYTHON ?= python3
# Add kenlm, which needs a C++ compiler, to test the language model against it too.
EXTRAS ?= dev,dask

BIN := .venv/bin
READY := .venv/installed-$(EXTRAS)
DEMO := out/demo

.PHONY: test test-install lint demo docs setup

test: $(READY)
	C2T_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-install: $(READY)
	$(BIN)/pytest -m install tests/test_install.py

lint: $(READY)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(READY)
	$(BIN)/c2t demo --out $(DEMO)
	$(BIN)/c2t train --system ndp $(DEMO)/train.jsonl --out $(DEMO)/model --max-minutes 0.6
	$(BIN)/c2t train --system hybrid $(DEMO)/train.jsonl --out $(DEMO)/model
	$(BIN)/c2t compare --model $(DEMO)/model $(DEMO)/test.jsonl --out $(DEMO)/compare.html

docs: $(READY)
	$(BIN)/python docs/reference.py

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

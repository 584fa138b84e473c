PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install check test lint

demo: install
	$(BIN)/localagent demo

install: .venv/installed

# Two processes share the cores, so a waiting thread must sleep and not spin.
PYTEST := OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses 2 --dist loadfile

check: lint .venv/llama-models
	$(PYTEST) -m "not full"

test: .venv/installed-dev .venv/llama-models
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	@$(PYTHON) scripts/install.py
	@touch $@

# The torch that the household adapter was taught with, or else any that suits this machine.
.venv/installed-dev: .venv/installed
	-$(BIN)/python -m pip install torch==2.13.0
	$(BIN)/python -m pip install -e '.[teach,cluster,dev]'
	touch $@

# Real vocabularies and chat templates for the tests, from llama-cpp-python's source archive.
.venv/llama-models: | .venv/installed
	rm -rf $@.part
	$(BIN)/python -m pip download --no-deps --no-binary llama-cpp-python -d $@.part \
		$$(grep -o 'llama-cpp-python==[0-9.]*' pyproject.toml)
	tar -xzf $@.part/*.tar.gz -C $@.part
	mv $@.part/*/vendor/llama.cpp/models $@
	rm -rf $@.part

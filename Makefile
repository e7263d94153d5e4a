PYTHON ?= python3
INSTALL = .venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint

demo: .venv/installed
	@echo "To use the orbweb and scrapy commands in another terminal: source .venv/bin/activate"
	@.venv/bin/orbweb demo $(if $(PORT),--port $(PORT))

test: .venv/installed-test
	.venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-lint
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit("Orbweb needs Python 3.11 or newer. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

# pip would make the .pyc files on one core. Here the other cores compile the kernels meanwhile.
.venv/installed: pyproject.toml constraints.txt | .venv/bin/pip
	@echo "Installing Orbweb into .venv. This takes a minute, once."
	@$(INSTALL) . --no-compile
	@.venv/bin/python -m compileall -qq .venv/lib & .venv/bin/python -m frontend.warm_up; wait
	@touch $@

.venv/installed-test: pyproject.toml constraints.txt | .venv/bin/pip
	$(INSTALL) '.[test,cluster,bench]'
	@touch $@

.venv/installed-lint: pyproject.toml constraints.txt | .venv/bin/pip
	$(INSTALL) '.[lint,cluster,bench,mcp]'
	@touch $@

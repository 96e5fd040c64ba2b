# `make run` plays and `make test` checks. Each installs what it needs and lacks.
#
#   make run HOST=0.0.0.0 PORT=9000
#   make test PYTHON=python3.13       (the Python that a new .venv is made from)

# Not `?=`: some shells export HOST as the machine's name, and that would open the game to the
# network. Only make's command line sets these two.
HOST =
PORT =

# Debian keeps nginx off an ordinary user's PATH.
export PATH := $(PATH):/usr/sbin:/sbin

# The tests start hotcold hundreds of times, and with this set each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

BIN = .venv/bin
# Also when the Python that it was made from is gone.
NEW_VENV = $(if $(realpath $(BIN)/python),,venv)
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
ADDRESS = $(if $(HOST),--host '$(HOST)') $(if $(PORT),--port '$(PORT)')

.PHONY: run check floors test lint lint-python lint-javascript programs venv
.NOTPARALLEL:

run: .venv/installed
ifeq ($(HOTCOLD_MEMORY)$(HOTCOLD_REDIS),)
	@sh deploy/setup/programs.sh redis-server \
		|| echo "To play without trying that again: make run HOTCOLD_MEMORY=1"
endif
	@exec $(BIN)/hotcold serve $(ADDRESS)

# Many tests wait on other processes, so four workers keep two cores busy.
test: lint
	$(BIN)/pytest -n 4 --dist worksteal

# For a change in progress: the rules and the node's core, with no browser, fault or deployment.
QUICK_PROTOCOL = rules wire analysis
QUICK_SERVER = eventsourcing store sockets matchmaking players records reports runtime web
check: lint
	$(BIN)/pytest -n 3 --dist worksteal \
		$(addprefix tests/protocol/,$(QUICK_PROTOCOL)) $(addprefix tests/server/,$(QUICK_SERVER))

# The store's and the rules' tests, with the oldest allowed version of every dependency.
FLOORS = .venv/floors
floors: .venv/installed programs
	$(BIN)/python -m venv --clear $(FLOORS)
	$(BIN)/python deploy/setup/floors.py > $(FLOORS)/floors.txt
	$(FLOORS)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint $(FLOORS)/floors.txt --editable '.[dev]'
	$(FLOORS)/bin/pytest tests/protocol/rules tests/protocol/wire tests/server/test_storage.py \
		$(addprefix tests/server/,eventsourcing redis store archive records admin) \
		tests/release/test_open_games.py $(wildcard tests/release/test_tournaments*.py)

lint: lint-python lint-javascript

lint-python: .venv/installed-dev programs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-javascript: programs
	@sh deploy/setup/javascript.sh

# What cannot be installed is skipped by the tests that need it, or fails them if CI is set.
programs:
	@sh deploy/setup/programs.sh redis-server chromium firefox WebKitWebDriver Xvfb \
		postgres faketime curl nginx caddy node npm git openssl systemd-analyze || true

.venv/installed: pyproject.toml $(NEW_VENV)
	@echo "Installing hotcold into .venv"
	@$(INSTALL) .
	@touch $@

# The tests import few of these packages' modules, and those are compiled as they are first used.
.venv/installed-dev: pyproject.toml $(NEW_VENV)
	@echo "Installing hotcold and its test tools into .venv"
	@$(INSTALL) '.[dev]' --no-compile
	@touch $@ .venv/installed

venv:
	@sh deploy/setup/venv.sh $(PYTHON)

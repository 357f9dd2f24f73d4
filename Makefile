# Everything here works on a fresh Debian or Ubuntu machine. See docs/install.md.
# PYTHON=/path/to/python3.12 chooses the interpreter for a new .venv.
PYTHON ?=
PYTEST_ARGS ?=

BIN := .venv/bin
# Folders are listed too, so that adding or removing a file counts as a change.
BUILD_INPUTS := CMakeLists.txt package.xml setup.py $(wildcard launch/.) \
	$(shell find cmake msg scripts standins)

.PHONY: setup molmospaces openral ray mem0 demo docs lint test soak clean
.NOTPARALLEL:

setup: .venv/.installed

molmospaces: .venv/.molmospaces

openral: .venv/.openral

ray: .venv/.ray

mem0: .venv/.mem0

demo: setup
	$(BIN)/sbench run

# The manual, in site/. A broken link or anchor fails the build.
docs: setup
	$(BIN)/mkdocs build --strict

lint: setup docs
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# On Python 3.11, the tests against OpenRAL skip and say why.
test: lint molmospaces mem0
	@if [ -e $(BIN)/python3.12 ]; then $(MAKE) --silent openral; fi
	@WITH_CHROMIUM=1 PYTHON=$(BIN)/python tools/prepare_system.sh >/dev/null
	$(BIN)/pytest --numprocesses=3 -m "not soak" $(PYTEST_ARGS)

soak: ray
	$(BIN)/pytest -m soak $(PYTEST_ARGS)

clean:
	rm -rf .venv build dist site *.egg-info .*_cache .hypothesis
	rm -rf sbench_ros/msg sbench_ros/srv sbench_ros/action sbench_ros/*.so
	find . -name __pycache__ -prune -exec rm -rf {} +

.venv/.installed: pyproject.toml $(BUILD_INPUTS)
	@PYTHON='$(PYTHON)' tools/setup.sh

.venv/.molmospaces: tools/molmospaces-light.txt | .venv/.installed
	@tools/setup_molmospaces.sh

.venv/.ray .venv/.mem0: .venv/.%: pyproject.toml | .venv/.installed
	$(BIN)/python -c 'import tomllib; project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
		print(*project["optional-dependencies"]["$*"], sep="\n")' | grep -v ^sbench_ros >.venv/$*.txt
	flock tools/setup.sh $(BIN)/python -m pip install --quiet --requirement .venv/$*.txt
	@touch $@

.venv/.openral: pyproject.toml | .venv/.installed
	@tools/setup_openral.sh

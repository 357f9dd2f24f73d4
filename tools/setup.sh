#!/bin/sh
# `make setup`: system packages, then .venv with an editable install.
set -eu
cd "$(dirname "$0")/.."

# A sourced ROS install, or another environment's ROS wheels, must not leak into this one.
unset AMENT_PREFIX_PATH CMAKE_PREFIX_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

# Two set-ups at once would share one build folder.
exec 9<tools/setup.sh
flock 9

if [ ! -x .venv/bin/pip ]; then
    python=$(tools/prepare_system.sh)
    echo "Creating .venv with $python"
    "$python" -m venv .venv
else
    PYTHON=.venv/bin/python tools/prepare_system.sh >/dev/null
fi

# Dated from the start, so that a file edited during the build still counts as changed.
touch .venv/.started

# The build tools go into .venv as well: without build isolation, CMake can reuse its last build.
.venv/bin/python - >.venv/requirements.new <<'END'
import tomllib

with open("pyproject.toml", "rb") as file:
    config = tomllib.load(file)
project = config["project"]
print(*config["build-system"]["requires"], sep="\n")
print(*project["dependencies"], *project["optional-dependencies"]["test"], sep="\n")
END
if ! cmp -s .venv/requirements.new .venv/requirements.txt; then
    echo "Installing the dependencies"
    .venv/bin/python -m pip install --quiet --no-compile --requirement .venv/requirements.new
    # Nodes start several times slower without bytecode; unlike pip, this uses every core.
    # Some wheels hold templates named *.py, which cannot compile and need not.
    .venv/bin/python -m compileall -qq -j 0 .venv/lib/python3*/site-packages || true
    rm -rf .venv/build
    mv .venv/requirements.new .venv/requirements.txt
fi

# rosidl goes on installing the code that it once generated for an interface since removed.
find msg -type f | sort >.venv/interfaces.new
cmp -s .venv/interfaces.new .venv/interfaces.txt || rm -rf .venv/build
mv .venv/interfaces.new .venv/interfaces.txt

echo "Building the ROS interfaces"
SBENCH_BUILD_DIR="$PWD/.venv/build" \
    .venv/bin/python -m pip install --quiet --no-build-isolation --no-deps --editable .
.venv/bin/python -m compileall -qq sbench_ros || true
mv .venv/.started .venv/.installed

#!/bin/sh
# `make openral`: the openral extra into .venv.
set -eu
cd "$(dirname "$0")/.."

unset AMENT_PREFIX_PATH CMAKE_PREFIX_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

if [ ! -e .venv/bin/python3.12 ]; then
    echo "OpenRAL needs Python 3.12, and .venv has $(.venv/bin/python --version)." >&2
    echo "Make a new one: make clean && make openral PYTHON=/path/to/python3.12" >&2
    exit 1
fi

# The lock of `make setup`: both write to .venv.
exec 9<tools/setup.sh
flock 9

echo "Installing OpenRAL"
.venv/bin/python - >.venv/openral.txt <<'END'
import tomllib

with open("pyproject.toml", "rb") as file:
    print(*tomllib.load(file)["project"]["optional-dependencies"]["openral"], sep="\n")
END
.venv/bin/python -m pip install --quiet --no-compile --no-warn-conflicts \
    --requirement .venv/openral.txt
# Proves the install, and writes bytecode for just the modules that are used.
env -u PYTHONDONTWRITEBYTECODE .venv/bin/python -c \
    'from sbench_ros.agent.baselines.openral.package import load; load()'
touch .venv/.openral

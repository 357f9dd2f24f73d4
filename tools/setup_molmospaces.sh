#!/bin/sh
# `make molmospaces`: MolmoSpaces into .venv, without the gigabytes that only its training needs.
set -eu
cd "$(dirname "$0")/.."

unset AMENT_PREFIX_PATH CMAKE_PREFIX_PATH PYTHONPATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

# The lock of `make setup`: both write to .venv.
exec 9<tools/setup.sh
flock 9

echo "Installing MolmoSpaces"
.venv/bin/python -m pip install --quiet --no-compile --no-deps \
    --requirement tools/molmospaces-light.txt
# Proves that the list is complete, and writes bytecode for just the modules that are used.
env -u PYTHONDONTWRITEBYTECODE MUJOCO_GL=osmesa .venv/bin/python -c \
    'from sbench_ros.world.backends.molmospaces._workarounds import load; load()'
touch .venv/.molmospaces

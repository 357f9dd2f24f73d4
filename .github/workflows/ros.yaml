# What `make test` cannot check, for it has only the ROS wheels: ROS from apt, Nav2 and Docker.
name: ROS 2

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  colcon:
    name: colcon, launch and Nav2 on Jazzy
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: ros:jazzy-ros-base
      options: --init --shm-size=2g
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/sbench_ros
          persist-credentials: false

      - name: Install the dependencies, as docs/install.md does
        run: |
          apt-get update
          apt-get install -y --no-install-recommends \
            libosmesa6 python3-dev python3-venv ros-jazzy-nav2-bringup
          rosdep update --rosdistro jazzy
          rosdep install -y --rosdistro jazzy --from-paths src --ignore-src
          python3 -m venv --system-site-packages venv
          touch venv/COLCON_IGNORE
          python3 src/sbench_ros/docker/requirements.py src/sbench_ros/pyproject.toml \
            >venv/requirements.txt
          venv/bin/pip install -r venv/requirements.txt \
            hypothesis 'pytest>=8' pytest-timeout pytest-xdist

      - name: Build
        run: |
          source /opt/ros/jazzy/setup.bash
          colcon build --packages-select sbench_ros --event-handlers console_direct+ \
            --cmake-args -DPython3_EXECUTABLE="$PWD/venv/bin/python3"

      - name: Run the launch tests and an episode with Nav2
        env:
          # ROS's own plug-ins for pytest are written for an older one.
          PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1"
        run: |
          source venv/bin/activate
          source install/setup.bash
          export PYTHONPATH="$VIRTUAL_ENV/lib/python3.12/site-packages:$PYTHONPATH"
          pytest -p pytest_timeout -p xdist.plugin --basetemp=results --junitxml=junit.xml \
            src/sbench_ros/test/test_launch*.py src/sbench_ros/test/replay/test_launch.py

      - name: Fail if a test was skipped
        run: |
          test -s junit.xml
          if grep -o '<skipped[^>]*>' junit.xml; then exit 1; fi

      - name: Keep the runs and their logs
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: results

  image:
    name: The Docker image
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      COMPOSE_FILE: docker/compose.yaml
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Build
        run: docker compose build sbench

      - name: Run the demo, and an episode by ros2 launch
        run: |
          SBENCH_USER="$(id -u):$(id -g)"
          export SBENCH_USER
          docker compose run --rm sbench
          docker compose run --rm sbench ros2 launch sbench_ros episode.launch.py

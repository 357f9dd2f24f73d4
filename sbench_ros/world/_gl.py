"""Chooses how MuJoCo renders. Call it before MuJoCo is imported."""

import os
import subprocess
import sys
from pathlib import Path

_TRY_EGL = "import mujoco; mujoco.GLContext(8, 8).make_current()"


def choose_gl() -> str:
    """MUJOCO_GL if it is set; else EGL where a GPU makes that work; else OSMesa."""
    if "MUJOCO_GL" not in os.environ:
        os.environ["MUJOCO_GL"] = "egl" if _has_gpu() and _egl_works() else "osmesa"
    return os.environ["MUJOCO_GL"]


def _has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists() or any(Path("/dev/dri").glob("renderD*"))


def _egl_works() -> bool:
    """In a process of its own, since a process can load only one back end."""
    command, environment = [sys.executable, "-c", _TRY_EGL], os.environ | {"MUJOCO_GL": "egl"}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, timeout=60)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0

"""Chooses how MuJoCo renders. Call it before MuJoCo is imported."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from sbench_ros.core.errors import InputError

_TRY = (
    "import mujoco; context = mujoco.GLContext(8, 8); context.make_current(); "
    "mujoco.MjrContext(mujoco.MjModel.from_xml_string('<mujoco/>'), 100)"
)
_TRY_S = 60
# The prefixes of the variables by which a user can make a renderer fail.
_DRIVER_VARIABLES = ("MESA_", "GALLIUM_", "LIBGL_", "MUJOCO_EGL_", "__EGL_", "__GLX_")


def choose_gl() -> str:
    """Set and return MUJOCO_GL: the user's value, or EGL if a GPU makes that work, or OSMesa."""
    back_end = os.environ.get("MUJOCO_GL", "").strip().lower()
    if not back_end:
        # To name a device is to ask for EGL.
        is_asked = "MUJOCO_EGL_DEVICE_ID" in os.environ
        back_end = "egl" if _has_gpu() and (is_asked or not _failure("egl")) else "osmesa"
    os.environ["MUJOCO_GL"] = back_end
    # MuJoCo sets it to match, and refuses any other value.
    if os.environ.get("PYOPENGL_PLATFORM") != back_end:
        os.environ.pop("PYOPENGL_PLATFORM", None)
    return back_end


def check_gl() -> None:
    """Choose a renderer, and raise `InputError` if the user's variables make it fail."""
    back_end = choose_gl()
    names = [name for name in sorted(os.environ) if name.startswith(_DRIVER_VARIABLES)]
    if (names or back_end != "osmesa") and (failure := _failure(back_end)):
        names += ["DISPLAY"] if back_end in ("glfw", "glx") else []
        values = ", ".join(f"{name}={os.environ.get(name, '')}" for name in ("MUJOCO_GL", *names))
        raise InputError(
            f"MuJoCo cannot render with {values} ({failure}). Unset what is wrong; "
            "without MUJOCO_GL, it uses EGL where that works and otherwise OSMesa."
        )


def renderer_settings() -> dict[str, str]:
    """The variables by which the pixels can differ."""
    drivers = {name: v for name, v in os.environ.items() if name.startswith(_DRIVER_VARIABLES)}
    return drivers | {"MUJOCO_GL": choose_gl()}


def _has_gpu() -> bool:
    return Path("/dev/nvidiactl").exists() or any(Path("/dev/dri").glob("renderD*"))


@cache
def _failure(back_end: str) -> str:
    """Why a renderer fails, or "". It is tried in a subprocess, as a process can load only one."""
    environment = os.environ | {"MUJOCO_GL": back_end}
    environment.pop("PYOPENGL_PLATFORM", None)
    # A context that failed raises again when it is collected, which would hide the cause.
    command = [sys.executable, "-P", "-c", f"import sys; sys.unraisablehook = id; {_TRY}"]
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, errors="replace", timeout=_TRY_S
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {_TRY_S} s"
    if done.returncode == 0:
        return ""
    return done.stderr.strip().rpartition("\n")[2] or f"it ended with status {done.returncode}"

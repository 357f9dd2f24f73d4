"""The environment variables of a graph's processes, given those of the user's shell.

docs/install.md has the table of what happens with each.
"""

import importlib.util
import os
import socket
import sys
import uuid
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import RUN_ID_VARIABLE
from sbench_ros.world.backends.gl import check_gl

_RUN_ID = uuid.uuid4().hex
_LAST_DOMAIN = 232
_KILTED_RCLPY = 9
_MIDDLEWARE = "rmw_fastrtps_cpp"
_PROFILES = {
    "localhost": Path(__file__).with_name("fastdds.xml"),
    "subnet": Path(__file__).with_name("fastdds_subnet.xml"),
}
# With LOCALHOST, rmw_fastrtps adds a transport on every interface to those of the profile.
_RANGES = {"localhost": "SYSTEM_DEFAULT", "subnet": "SUBNET"}
# Jazzy reads only the second, of which Kilted warns.
_PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_FOLDER_PROFILES = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
# These say where DDS may talk. On loopback that is moot, but on a subnet it cannot be ignored.
_NETWORK = (
    *("ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE", "ROS_LOCALHOST_ONLY"),
    *("FASTDDS_ENVIRONMENT_FILE", "FASTDDS_BUILTIN_TRANSPORTS", *_PROFILE_VARIABLES),
)
_CLEARED = (*_NETWORK, "ROS_SUPER_CLIENT", "ROS_SECURITY_", "FASTDDS_", "FASTRTPS_", "RMW_", "RCL_")
_LOG_SWITCHES = (
    *("RCUTILS_COLORIZED_OUTPUT", "RCUTILS_CONSOLE_STDOUT_LINE_BUFFERED"),
    *("RCUTILS_LOGGING_BUFFERED_STREAM", "RCUTILS_LOGGING_USE_STDOUT"),
)


def check_environment(discovery: str) -> None:
    """Raise `InputError` with the name of each variable that a graph can neither use nor ignore."""
    named_domain()
    problems = [*_ros_problems(), *_second_ros_problems()]
    if discovery == "subnet":
        problems += _subnet_problems()
    if problems:
        raise InputError("\n".join(problems))
    check_gl()


def named_domain() -> int | None:
    """The domain in ROS_DOMAIN_ID, if that is set."""
    named = os.environ.get("ROS_DOMAIN_ID", "").strip()
    if named and not (named.isdecimal() and int(named) <= _LAST_DOMAIN):
        raise InputError(f"ROS_DOMAIN_ID must be a number from 0 to {_LAST_DOMAIN}, not {named!r}")
    return int(named) if named else None


def dds_variables(discovery: str) -> dict[str, str]:
    """The variables that any node needs to join the graph. ROS takes an empty one as unset."""
    return {
        **dict.fromkeys(ignored_variables(discovery), ""),
        **dict.fromkeys(_profile_variables(), str(_PROFILES[discovery])),
        "SKIP_DEFAULT_XML_FILE": "1",
        "RMW_IMPLEMENTATION": _MIDDLEWARE,
        "ROS_AUTOMATIC_DISCOVERY_RANGE": _RANGES[discovery],
    }


def process_variables() -> dict[str, str]:
    """The variables that the graph's own processes need besides those for DDS."""
    prefixes = [sys.prefix, *os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)]
    return {
        RUN_ID_VARIABLE: _RUN_ID,
        "AMENT_PREFIX_PATH": os.pathsep.join(dict.fromkeys(filter(None, prefixes))),
        # Each process has one busy thread. More would only compete for the cores.
        "OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1"),
        # Each house's renderer brings new threads, and malloc would give each an arena to keep.
        "MALLOC_ARENA_MAX": os.environ.get("MALLOC_ARENA_MAX", "2"),
    }


def ignored_variables(discovery: str) -> list[str]:
    """The names of the shell's variables that the graph runs without."""
    cleared = _CLEARED if discovery == "subnet" else (*_CLEARED, "ROS_STATIC_PEERS")
    names = [name for name in os.environ if name.startswith(cleared) and _is_set_by_user(name)]
    names += [name for name in _LOG_SWITCHES if os.environ.get(name, "") not in ("", "0", "1")]
    return sorted(names)


def _profile_variables() -> tuple[str, ...]:
    """The variables that name the DDS profile, without which DDS uses every interface."""
    # So they are chosen by rclpy's version, and not by ROS_DISTRO.
    major = next((int(d.version.split(".")[0]) for d in metadata.distributions(name="rclpy")), 0)
    return _PROFILE_VARIABLES[:1] if major >= _KILTED_RCLPY else _PROFILE_VARIABLES


def _is_set_by_user(name: str) -> bool:
    """Whether the user has set a variable, to another value than the graph would give it."""
    value = os.environ.get(name, "")
    if name in _PROFILE_VARIABLES:
        return value not in ("", *map(str, _PROFILES.values()))
    defaults = {"RMW_IMPLEMENTATION": _MIDDLEWARE, "ROS_LOCALHOST_ONLY": "0"}
    return value not in ("", defaults.get(name))


def _ros_problems() -> Iterator[str]:
    if _is_set_by_user("RMW_IMPLEMENTATION"):
        yield (
            f"RMW_IMPLEMENTATION is {os.environ['RMW_IMPLEMENTATION']!r}, but the graph runs only "
            f"on {_MIDDLEWARE}. Unset it."
        )
    if os.environ.get("ROS_SECURITY_ENABLE") == "true":
        yield "ROS_SECURITY_ENABLE is true, but the graph cannot use DDS security. Unset it."


def _second_ros_problems() -> Iterator[str]:
    """Find a sourced ROS install, which would replace parts of the ROS wheels."""
    for wheel in metadata.distributions(name="ros-rclpy"):
        packages = Path(str(wheel.locate_file(""))).resolve()
        advice = "beside the ROS wheels. Use a shell with no ROS install sourced."
        spec = importlib.util.find_spec("rclpy")
        if spec and spec.origin and not Path(spec.origin).resolve().is_relative_to(packages):
            yield f"PYTHONPATH brings a second ROS, {Path(spec.origin).parent}, {advice}"
        for folder in filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)):
            is_foreign = not Path(folder).resolve().is_relative_to(packages.parents[1])
            if is_foreign and os.access(f"{folder}/librcl.so", os.R_OK):
                yield f"LD_LIBRARY_PATH brings a second ROS, {folder}, {advice}"
        return


def _subnet_problems() -> Iterator[str]:
    conflict = "says where DDS may talk, and `discovery: subnet` would override it"
    for name in filter(_is_set_by_user, _NETWORK):
        yield f"{name} {conflict}. Unset it, or use `discovery: localhost`."
    if os.environ.get("SKIP_DEFAULT_XML_FILE") != "1":
        for name in filter(os.path.exists, _FOLDER_PROFILES):
            yield f"{name} in this folder {conflict}. Run elsewhere, or use `discovery: localhost`."
    for peer in filter(None, os.environ.get("ROS_STATIC_PEERS", "").split(";")):
        try:
            socket.gethostbyname(peer)
        except (OSError, UnicodeError):
            yield f"ROS_STATIC_PEERS names {peer!r}, which has no IPv4 address."

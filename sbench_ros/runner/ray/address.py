"""The checks of `--ray ADDRESS` that need no import of Ray."""

import re
import socket
from importlib.util import find_spec

from sbench_ros.config.settings import Settings
from sbench_ros.core.errors import InputError

_ADDRESS = re.compile(r"(?:\[(?P<six>[0-9a-fA-F:]+)\]|(?P<host>[\w.-]+)):(?P<port>[0-9]{1,5})")
_CONNECT_S = 5


def check_request(address: str, settings: Settings) -> None:
    """Check the address's form, and that the settings suit a cluster. Contacts nothing."""
    _split(address)
    if "external" in (settings.agent, settings.navigation):
        raise InputError("--ray: an external agent or navigation server cannot join a node's graph")


def check_reachable(address: str) -> None:
    """Check that Ray is installed and the address answers. Ray would try for minutes."""
    if find_spec("ray") is None:
        raise InputError("--ray needs the ray extra: make ray, or pip install 'sbench_ros[ray]'")
    try:
        socket.create_connection(_split(address), _CONNECT_S).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"--ray: no cluster answers at {address} ({error})") from None


def _split(address: str) -> tuple[str, int]:
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"]) < 1 << 16:
        raise InputError("--ray: expected the head's HOST:PORT, as `ray start` shows it")
    return found["six"] or found["host"], int(found["port"])

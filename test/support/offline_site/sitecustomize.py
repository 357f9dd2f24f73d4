"""Python imports this at start-up under `offline_environment`."""

import ipaddress
import os
import socket
import sys
from pathlib import Path

_LOG = Path(os.environ["SBENCH_OFFLINE_LOG"])
_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
_SENDS = {"socket.connect", "socket.sendto", "socket.sendmsg"}


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    if not host or host == "localhost":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _audit(event, arguments):
    if event in _LOOKUPS:
        host = arguments[0]
    elif event == "socket.getnameinfo":
        host = arguments[0][0]
    elif event in _SENDS and arguments[0].family in (socket.AF_INET, socket.AF_INET6):
        host = arguments[1] and arguments[1][0]
    else:
        return
    if not _is_local(host):
        with _LOG.open("a") as log:
            log.write(f"{event} {host} from {sys.argv}\n")
        raise PermissionError(f"{event} {host}: this process must stay offline")


sys.addaudithook(_audit)

"""The internet sockets of a process and its descendants, from /proc."""

import ipaddress
import sys
import time
from contextlib import suppress
from pathlib import Path

from support.runs import descendants


def bound_addresses(pid):
    inodes = set()
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                inodes.add(descriptor.readlink().name.removeprefix("socket:[").rstrip("]"))
    tables = [Path("/proc/net", name) for name in ("udp", "udp6", "tcp", "tcp6")]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()[1:]]
    return {_address(row[1]) for row in rows if row[9] in inodes}


def watch_sockets(process):
    """Until it ends. Returns its output, and the addresses of each process that had any, by id."""
    found = {}
    while process.poll() is None:
        for pid in (process.pid, *descendants(process.pid)):
            if addresses := bound_addresses(pid):
                found[pid] = found.get(pid, set()) | addresses
        time.sleep(0.1)
    return process.communicate()[0], found


def _address(text):
    """/proc gives it as 32-bit words in the machine's byte order."""
    digits = text.partition(":")[0]
    words = (int(digits[at : at + 8], 16) for at in range(0, len(digits), 8))
    return str(ipaddress.ip_address(b"".join(word.to_bytes(4, sys.byteorder) for word in words)))

"""The guard that the offline tests rely on."""

import os
import subprocess
import sys

from support.offline import offline_environment

# Audit events are raised here without the calls behind them: even a broken guard sends nothing.
ANNOUNCED = """
import socket, sys
for event in (
    ("socket.getaddrinfo", "host.invalid", 80, 0, 0, 0),
    ("socket.connect", socket.socket(), ("192.0.2.1", 80)),
    ("socket.sendto", socket.socket(), ("192.0.2.1", 53)),
):
    try:
        sys.audit(*event)
    except PermissionError:
        print("refused")
"""
# A numeric lookup only parses its argument.
LOOKUP = "import socket; socket.getaddrinfo('192.0.2.1', 80, flags=socket.AI_NUMERICHOST)"
LOOPBACK = """
import socket
with socket.create_server(("127.0.0.1", 0)) as server:
    socket.create_connection(server.getsockname()).close()
"""


def run(episode, log):
    environment = os.environ | offline_environment(log)
    command = [sys.executable, "-c", episode]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_lookups_connections_and_datagrams_are_refused_and_logged(tmp_path):
    assert run(ANNOUNCED, tmp_path / "log").stdout.split() == ["refused"] * 3
    assert len((tmp_path / "log").read_text().splitlines()) == 3


def test_a_child_process_is_guarded_too(tmp_path):
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {LOOKUP!r}])"
    assert "must stay offline" in run(parent, tmp_path / "log").stderr
    assert (tmp_path / "log").read_text().startswith("socket.getaddrinfo 192.0.2.1")


def test_loopback_is_allowed(tmp_path):
    assert run(LOOPBACK, tmp_path / "log").returncode == 0
    assert (tmp_path / "log").read_text() == ""

"""Proves that a Python process, and every Python process that it starts, stays on this machine."""

import os
from pathlib import Path


def offline_environment(log: Path) -> dict[str, str]:
    """Variables to add to `os.environ`, under which reaching beyond loopback is refused.

    `log` is created empty, and gains a line for each attempt. Native code, such as DDS, is not seen.
    """
    log.parent.mkdir(parents=True, exist_ok=True)
    log.touch()
    paths = [str(Path(__file__).with_name("offline_site")), os.environ.get("PYTHONPATH", "")]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "SBENCH_OFFLINE_LOG": str(log.absolute()),
        # A proxy on loopback would carry a request out unseen.
        "no_proxy": "*",
        "NO_PROXY": "*",
    }

"""The addresses of the servers that a run asks, in a form that can be compared and stored."""

import hashlib
import os
from contextlib import suppress
from urllib.parse import urlsplit

from sbench_ros.config.settings import WITHOUT_MODEL, Settings
from sbench_ros.config.sources import ARMS

POLICY_SERVER = "policy.url"

_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}


def has_judge(settings: Settings) -> bool:
    """Whether the planner judges its skills."""
    return settings.planner == "ledger" or settings.agent == "openral"


def servers_of(settings: Settings) -> dict[str, str]:
    """The address of each server that the run uses, by the name of its setting."""
    urls = {}
    if settings.agent not in WITHOUT_MODEL and not settings.is_external:
        urls["model.base_url"] = settings.model.base_url
        if any(spec.use not in ARMS or ARMS[spec.use][1] for spec in settings.arms):
            urls["writer.base_url"] = settings.writer.base_url
        if has_judge(settings):
            urls["judge.base_url"] = settings.judge.base_url
    if settings.executor == "vla":
        urls[POLICY_SERVER] = settings.policy.url
    return {setting: address_of(url) for setting, url in urls.items()}


def address_of(url: str) -> str:
    """Normalise a URL, and remove anything from it that could be a secret.

    A user and a password are dropped. A query, a path with a variable in it, or a text that is no
    URL stands as its hash.
    """
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in _DEFAULT_PORTS and (host := parts.hostname):
            host = f"[{host}]" if ":" in host else host
            port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
            fields = "&".join(sorted(parts.query.split("&")))
            query = f"?{_hashed(fields)}" if parts.query else ""
            path = parts.path.rstrip("/")
            path = f"/{_hashed(os.path.expandvars(path))}" if "${" in path else path
            return f"{parts.scheme}://{host}{port}{path}{query}"
    return _hashed(url)


def _hashed(text: str) -> str:
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"

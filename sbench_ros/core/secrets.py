"""Rules that keep keys and passwords out of files and messages, and away from other hosts.

No error raised here repeats the value that it refuses.
"""

import ipaddress
import os
import re
from collections.abc import Collection
from urllib.parse import quote, unquote, urlsplit

OPENAI_KEY = "OPENAI_API_KEY"

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}", re.ASCII)
_SECRET_NAME = re.compile(
    r"key|token|secret|passw|pwd|auth|credential|signature|jwt|bearer|^(sig|code|pass|pw|k|t)$",
    re.IGNORECASE,
)
_KEY_PREFIX = re.compile(r"\b(?:(?:sk|pk|xai|csk|nvapi|pplx)-|(?:hf|gsk|r8|fw)_|AIza|eyJ)[\w-]{8}")
_RANDOM_RUN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{16}")
# Cloudflare's account ids look like keys, and are none.
_KEY_IN_PATH = re.compile(r"(?<!/accounts)/(?=[A-Za-z]*\d)[A-Za-z0-9]{24}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_AFTER_SCHEME = re.compile(r"(?<=://)\S+")
_QUERY_VALUE = re.compile(r"((?:^|&)(?!api-version=)[^&=]*)=(?!\$\{)[^&'\"]*")
_USE_VARIABLE = (
    "A URL is stored with the run. Put the secret in an environment variable, and name that "
    "in api_key_env, or as ${NAME} in the URL's path or query"
)


def check_url(url: str, schemes: Collection[str], example: str) -> None:
    """Raise `ValueError` if this is no server's address, or seems to hold a secret."""
    if "@" in url:
        raise ValueError(f"holds a user name or password. {_USE_VARIABLE}")
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        is_whole = parts.scheme in schemes and bool(host) and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or not url.isprintable() or set(url) & set(" #") or "$" in parts.netloc:
        raise ValueError(f"expected a URL such as {example}")
    for name in _VARIABLE.findall(url):
        check_variable_name(name)
    path, _, parameters = unquote(_VARIABLE.sub("", parts.path)).partition(";")
    fields = f"{parameters};{unquote(_VARIABLE.sub('', parts.query))}"
    pairs = (pair.partition("=") for pair in re.split("[&;]", fields))
    is_in_field = any(
        (value and _SECRET_NAME.search(name)) or _RANDOM_RUN.search(value or name)
        for name, _, value in pairs
    )
    if is_in_field or _UUID.search(fields) or _KEY_IN_PATH.search(path) or has_key(path + fields):
        raise ValueError(f"seems to hold a key. {_USE_VARIABLE}")


def has_key(text: str) -> bool:
    """Whether the text holds a word that begins as a known provider's keys do."""
    return bool(_KEY_PREFIX.search(text))


def check_variable_name(name: str) -> None:
    """Raise `ValueError` if what should name an environment variable may be a key itself."""
    is_usual = re.fullmatch(r"([A-Z_][A-Z0-9_]*)?", name) and not _RANDOM_RUN.search(name)
    if not is_usual and not (name.isidentifier() and name in os.environ):
        raise ValueError("expected the name of an environment variable, and not the key itself")


def expand_url(url: str) -> tuple[str, list[str]]:
    """The URL with each ${NAME} filled in, and the values, to be struck from messages."""
    values = {name: os.environ.get(name, "").strip() for name in _VARIABLE.findall(url)}
    if unset := [name for name, value in values.items() if not value]:
        raise ValueError(f"names the variable {unset[0]}, which is not set")
    quoted = {name: quote(value, safe="") for name, value in values.items()}
    return _VARIABLE.sub(lambda found: quoted[found[1]], url), [*quoted.values(), *values.values()]


def without_url_secrets(text: str) -> str:
    """The text, with the password and the query's values of each URL in it struck out."""

    def cleaned(url: re.Match[str]) -> str:
        address, mark, query = url[0].rpartition("@")[2].partition("?")
        return address + mark + _QUERY_VALUE.sub(r"\1=...", query)

    return _AFTER_SCHEME.sub(cleaned, text)


def is_loopback(url: str) -> bool:
    """Whether the URL's host is this machine."""
    host = _origin(url)[1]
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    # Servers print 0.0.0.0 as their address, and people copy it.
    return address.is_loopback or address.is_unspecified


def is_same_server(one: str, other: str) -> bool:
    """Whether two URLs have the same scheme, host and port."""
    return bool(_origin(one)[1]) and _origin(one) == _origin(other)


def default_key_variable(url: str) -> str:
    """The variable whose key a model server gets if the user names none. Empty for no key."""
    scheme, host, _ = _origin(url)
    is_openai = scheme == "https" and f".{host}".endswith(".api.openai.com")
    is_chosen = is_same_server(url, os.environ.get("OPENAI_BASE_URL", "").strip())
    return OPENAI_KEY if is_openai or is_chosen or is_loopback(url) else ""


def _origin(url: str) -> tuple[str, str, int]:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme in ("https", "wss") else 80)
    except ValueError:
        return "", "", 0
    return parts.scheme, (parts.hostname or "").rstrip("."), port

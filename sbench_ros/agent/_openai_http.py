"""One HTTP exchange with a model server, and the care of the API key."""

import ipaddress
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import openai

from sbench_ros.agent._endpoint import Endpoint
from sbench_ros.contract._model import ModelMisconfiguredError

_QUOTE_LENGTH = 300
_CONNECT_TIMEOUT_S = 10.0
# What people give to servers that want no key, such as EMPTY or ollama.
_PLACEHOLDER_KEY = re.compile(r".{0,7}|[A-Za-z]{8,12}")


@dataclass(frozen=True)
class Response:
    """What came back. With no `status` nothing did, and `text` says why."""

    status: int | None
    text: str
    headers: Mapping[str, str] = field(default_factory=dict)
    timed_out: bool = False

    @cached_property
    def json(self) -> Any:
        """The body as JSON, or None."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    @cached_property
    def complaint(self) -> str:
        """The server's own words on one line, without the echo of the request that some add."""
        return " ".join((_error_text(self.json) or self.text).split())


def _error_text(error: Any) -> str:
    if isinstance(error, list):
        return "; ".join(filter(None, map(_error_text, error)))
    if isinstance(error, dict):
        keys = ("error", "message", "detail", "msg", "loc", "param", "code")
        return _error_text([error.get(key) for key in keys])
    return error if isinstance(error, str) else ""


class Connection:
    """An endpoint's HTTP client. `section` is where its settings are, for error messages."""

    def __init__(self, endpoint: Endpoint, section: str) -> None:
        self.url = endpoint.base_url.rstrip("/")
        self.url_setting = f"{section}.base_url" + (" (--base-url)" if section == "model" else "")
        self._key = os.environ.get(endpoint.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelMisconfiguredError(
                f"The key in ${endpoint.api_key_env} has a character that HTTP cannot carry."
            )
        local = _is_local(self._host())
        try:
            self._client = openai.OpenAI(
                base_url=self.url,
                # Given no key, the library would send OPENAI_API_KEY to whatever server this is.
                api_key=self._key or "unset",
                max_retries=0,
                http_client=openai.DefaultHttpxClient(trust_env=not local, follow_redirects=False),
            )
        except Exception as error:  # A bad URL, proxy or certificate file: each has its own type.
            raise ModelMisconfiguredError(
                f"Cannot connect to {self.url!r}: {self._hide_key(str(error))}. "
                f"Check {self.url_setting} and the proxy variables."
            ) from None

    @property
    def has_key(self) -> bool:
        """Whether the key's variable is set."""
        return bool(self._key)

    def send(
        self, path: str, body: Mapping[str, Any] | None, timeout_s: float, *, with_key: bool = True
    ) -> Response:
        """POST the body, or GET if there is none. A failure is returned, never raised."""
        authorization = f"Bearer {self._key}" if self._key and with_key else openai.Omit()
        options: openai.RequestOptions = {
            "timeout": openai.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_TIMEOUT_S)),
            "headers": {"Authorization": authorization},
        }
        # Read as bytes: the library's typed replies assume a server that keeps to the protocol.
        try:
            if body is None:
                content = self._client.get(path, cast_to=bytes, options=options)
            else:
                content = self._client.post(path, cast_to=bytes, body=body, options=options)
        except openai.APIStatusError as error:
            return Response(error.status_code, error.response.text, error.response.headers)
        except openai.APITimeoutError:
            return Response(None, f"no answer in {timeout_s:g} s", timed_out=True)
        except openai.APIConnectionError as error:
            return Response(None, str(error.__cause__ or "") or "the connection failed")
        text = content.decode(errors="replace")
        # Replies are written to disk. A placeholder is no secret, and may be a word of the reply.
        return Response(
            200, text if _PLACEHOLDER_KEY.fullmatch(self._key) else self._hide_key(text)
        )

    def quote(self, response: Response) -> str:
        """A short account of the response that is safe to show."""
        words = self._hide_key(response.complaint)
        words = "".join(filter(str.isprintable, words[:_QUOTE_LENGTH])).rstrip(".")
        return words if response.status is None else f"HTTP {response.status}: {words or 'empty'}"

    def _hide_key(self, text: str) -> str:
        if not self._key:
            return text
        escaped = json.dumps(self._key)[1:-1]
        for spelling in (escaped.replace("/", "\\/"), escaped, self._key):
            text = text.replace(spelling, "[key]")
        return text

    def _host(self) -> str:
        if "@" in self.url.split("://")[-1].partition("/")[0]:
            raise ModelMisconfiguredError(
                f"{self.url_setting} holds a user name or password. "
                "Give the key in an environment variable."
            )
        try:
            url = urlsplit(self.url)
            if url.scheme in ("http", "https") and url.hostname and url.port != 0:
                url.hostname.encode("idna")
                return url.hostname
        except ValueError:
            pass
        raise ModelMisconfiguredError(
            f"{self.url_setting} is {self.url!r}. Give a URL such as http://127.0.0.1:8000/v1."
        )


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    # Servers print 0.0.0.0 as their address, and people copy it.
    return address.is_loopback or address.is_unspecified

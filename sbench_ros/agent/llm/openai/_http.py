"""One HTTP exchange with a model server, and the care of the API key."""

import asyncio
import json
import os
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx2

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.core.model import ModelMisconfiguredError
from sbench_ros.core.secrets import check_url, expand_url, is_loopback, without_url_secrets

EXAMPLE_URL = "http://127.0.0.1:8000/v1"

_QUOTE_LENGTH = 400
_CONNECT_TIMEOUT_S = 10.0
_KEEP_ALIVE_S = 1.0  # Below what servers allow, so that none closes a connection as it is used.
_MOST_BYTES = 32 << 20
_MOST_NESTING = 8
# What people give to servers that want no key, such as EMPTY or ollama.
_PLACEHOLDER_KEY = re.compile(r".{0,7}|[A-Za-z]{8,12}")
# Where servers and gateways put their reasons. Other keys may echo the request or the reply.
_REASON_KEYS = ["error", "errors", "message", "detail", "msg", "metadata", "raw", "base_resp"]
_REASON_KEYS += ["status_msg", "loc", "param", "code"]


@dataclass(frozen=True)
class HttpResponse:
    """A server's response. With no `status` none came, and `text` says why."""

    status: int | None
    text: str
    headers: Mapping[str, str] = field(default_factory=dict)
    timed_out: bool = False

    @cached_property
    def json(self) -> Any:
        """The body as JSON, or None."""
        return _parsed(self.text)

    @cached_property
    def error(self) -> Any:
        """The error object in the body, which may come with HTTP 200."""
        match self.json:
            case {"error": error} | [{"error": error}, *_] if error:
                return error
            case {"choices": [{"error": error}, *_]} if error:
                return error
        return None

    @cached_property
    def complaint(self) -> str:
        """The server's own reason on one line, with that of any provider behind it."""
        has_reply = isinstance(self.json, dict) and any(map(self.json.get, ("choices", "output")))
        reason = _reason(self.error) or _reason(self.json) or ("" if has_reply else self.text)
        return " ".join(reason.split())


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _reason(error: Any, depth: int = 0) -> str:
    if depth > _MOST_NESTING:
        return ""
    if isinstance(error, dict):
        error = [error.get(key) for key in _REASON_KEYS]
    if isinstance(error, list):
        return "; ".join(dict.fromkeys(filter(None, (_reason(e, depth + 1) for e in error))))
    if not isinstance(error, str):
        return ""
    # A gateway passes its provider's body on as text.
    return (error.lstrip().startswith(("{", "[")) and _reason(_parsed(error), depth + 1)) or error


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """The loop of all exchanges. It lasts, so that their connections can."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class Connection:
    """An endpoint's HTTP client. `section` is where its settings are, for error messages."""

    def __init__(self, endpoint: Endpoint, section: str) -> None:
        self.url_setting = f"{section}.base_url" + (" (--base-url)" if section == "model" else "")
        try:
            check_url(endpoint.base_url, ("http", "https"), EXAMPLE_URL)
            address, self._secrets = expand_url(endpoint.base_url)
        except ValueError as error:
            raise ModelMisconfiguredError(f"{self.url_setting}: {error}.") from None
        self.url = endpoint.base_url.partition("?")[0].rstrip("/")
        self._address = urlsplit(address)
        self._key = os.environ.get(endpoint.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelMisconfiguredError(
                f"The key in ${endpoint.api_key_env} has a character that HTTP cannot carry."
            )
        self._headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if self._key:
            self._secrets.append(self._key)
            self._headers |= {"Authorization": f"Bearer {self._key}"} | self._account_headers()
        try:
            certificates = httpx2.create_ssl_context()
            self._client = httpx2.AsyncClient(
                base_url=address,
                trust_env=not is_loopback(address),
                verify=certificates,
                timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT_S),
                limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_S),
            )
        except Exception as error:  # A bad URL, proxy or certificate file: each has its own type.
            raise ModelMisconfiguredError(
                f"Cannot connect to {self.url}: {without_url_secrets(self._hide(str(error)))}. "
                f"Check {self.url_setting} and the proxy and certificate variables."
            ) from None

    @property
    def has_key(self) -> bool:
        """Whether the key's variable is set."""
        return bool(self._key)

    def send(self, path: str, body: Mapping[str, Any] | None, timeout_s: float) -> HttpResponse:
        """POST the body, or GET if there is none. A failure is returned, never raised.

        `timeout_s` bounds the whole exchange, however steadily the server sends bytes.
        """
        url = self._address._replace(path=f"{self._address.path.rstrip('/')}/{path}").geturl()
        try:
            exchange = asyncio.wait_for(self._exchange(url, body), timeout_s)
            return asyncio.run_coroutine_threadsafe(exchange, _event_loop()).result()
        except TimeoutError:
            return HttpResponse(None, f"no answer in {timeout_s:g} s", timed_out=True)
        except (httpx2.HTTPError, OSError) as error:
            return HttpResponse(None, without_url_secrets(str(error)) or "the connection failed")

    def quote(self, response: HttpResponse) -> str:
        """A short account of the response that is safe to show."""
        words = self.shown(response.complaint)
        return words if response.status is None else f"HTTP {response.status}: {words or 'empty'}"

    def shown(self, text: str) -> str:
        """A server's words, shortened and without secrets or control characters."""
        return "".join(filter(str.isprintable, self._hide(text)[:_QUOTE_LENGTH])).rstrip(".")

    async def _exchange(self, url: str, body: Mapping[str, Any] | None) -> HttpResponse:
        # Keys stay unsorted, since a model writes arguments in the schema's order. Lone
        # surrogates, which a model may have written into its memory, become "?".
        sent = body and json.dumps(
            body, ensure_ascii=False, separators=(",", ":"), default=dict
        ).encode(errors="replace")
        method = "POST" if sent else "GET"
        content = bytearray()
        stream = self._client.stream(method, url, content=sent or None, headers=self._headers)
        async with stream as answer:
            async for chunk in answer.aiter_bytes():
                content += chunk
                if len(content) > _MOST_BYTES:
                    return HttpResponse(None, f"the answer is over {_MOST_BYTES >> 20} MB long")
        text = content.decode("utf-8-sig", errors="replace")
        # Replies are written to disk. A placeholder is no secret, and may be a word of the reply.
        text = self._hide(text, placeholders=False)
        return HttpResponse(answer.status_code, text, answer.headers)

    def _account_headers(self) -> dict[str, str]:
        """The headers that name the organization and the project for OpenAI to bill."""
        if not f".{self._address.hostname}".endswith(".api.openai.com"):
            return {}
        names = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
        return {header: os.environ[name] for header, name in names.items() if os.getenv(name)}

    def _hide(self, text: str, *, placeholders: bool = True) -> str:
        for secret in self._secrets:
            if placeholders or not _PLACEHOLDER_KEY.fullmatch(secret):
                escaped = json.dumps(secret)[1:-1]
                for spelling in (escaped.replace("/", "\\/"), escaped, secret):
                    text = text.replace(spelling, "[key]")
        return text

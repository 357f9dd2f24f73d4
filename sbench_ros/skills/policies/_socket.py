"""One exchange with a policy server: a websocket with time-outs, reconnection and the key."""

import logging
import os
import socket
import threading
import time
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from sbench_ros.core.errors import InputError
from sbench_ros.core.secrets import expand_url, is_loopback, without_url_secrets
from sbench_ros.skills.policy import PolicyError
from sbench_ros.skills.policy_settings import LONGEST_PAUSE_S, PolicySettings

_FIRST_PAUSE_S = 0.5
_MOST_BYTES = 64 * 2**20
_QUOTE_LENGTH = 300
_DENIED = (401, 403)

_log = logging.getLogger(__name__)
# The library's own log holds the request's headers, and a traceback for each lost connection.
_silent = logging.Logger("websockets", logging.CRITICAL)


class _ServerError(Exception):
    """The server sent text, which both protocols keep for errors."""


class PolicySocket:
    def __init__(self, settings: PolicySettings) -> None:
        self._settings = settings
        self._key = os.environ.get(settings.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(
                f"The key in ${settings.api_key_env} has a character that HTTP cannot carry."
            )
        try:
            self._url, self._secrets = expand_url(settings.url)
        except ValueError as error:
            raise InputError(f"policy.url {error}") from None
        self.metadata = b""  # The first message of the latest connection.
        self.losses = 0  # Connections that ended in a fault.
        self._connection: ClientConnection | None = None
        self._exits = ExitStack()

    def exchange(self, request: bytes | None) -> bytes:
        """Send a request and return the reply, or with None the metadata. Raises `PolicyError`."""
        failures = 0
        while True:
            was_open = self._connection is not None
            try:
                return self._try(request)
            # A proxy's address can be wrong, or need a package that is absent.
            except (OSError, WebSocketException, _ServerError, ValueError, ImportError) as error:
                # A late reply must never pass for that of the next request.
                self.close()
                self.losses += 1
                cause = self._describe(error)
                # A server may have been restarted while the connection lay idle.
                failures += not (was_open and isinstance(error, ConnectionClosed))
                if failures > self._settings.retries or _is_denial(error):
                    raise self.failure(cause) from None
            if self.metadata:
                _log.warning("Connecting again, so the policy may lose its history: %s", cause)
            if failures:
                time.sleep(min(_FIRST_PAUSE_S * 2 ** (failures - 1), LONGEST_PAUSE_S))

    def failure(self, cause: str) -> PolicyError:
        url = without_url_secrets(self._settings.url)
        return PolicyError(f"the policy server at {url} {cause}")

    def quote(self, text: str) -> str:
        """The server's text made short, single-line and safe to store."""
        for secret in filter(None, (self._key, *self._secrets)):
            text = text.replace(secret, "[key]")
        return "".join(filter(str.isprintable, " ".join(text.split())))[:_QUOTE_LENGTH]

    def close(self) -> None:
        self._connection = None
        self._exits.close()

    def _try(self, request: bytes | None) -> bytes:
        deadline = time.monotonic() + self._settings.timeout_s
        is_new = self._connection is None
        connection = self._connection = self._connection or self._connect()
        # One deadline for the whole exchange: a server may freeze, or drip its reply.
        cutter = threading.Timer(deadline - time.monotonic(), _cut, [connection])
        cutter.daemon = True
        cutter.start()
        try:
            if is_new:
                self.metadata = _receive(connection)
            if request is None:
                return self.metadata
            connection.send(request)
            return _receive(connection)
        except ConnectionClosed:
            if time.monotonic() >= deadline:
                raise TimeoutError from None
            raise
        finally:
            cutter.cancel()

    def _connect(self) -> ClientConnection:
        opening = connect(
            self._url,
            additional_headers={"Authorization": f"Api-Key {self._key}"} if self._key else None,
            proxy=None if is_loopback(self._url) else True,
            open_timeout=self._settings.timeout_s,
            close_timeout=1,
            # A server that is compiling its model answers no ping.
            ping_interval=None,
            compression=None,
            max_size=_MOST_BYTES,
            logger=_silent,
        )
        return self._exits.enter_context(opening)

    def _describe(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"gave no answer in {self._settings.timeout_s:g} s"
        if isinstance(error, _ServerError):
            # The last line of a traceback is its point.
            last = self.quote(str(error).strip().rpartition("\n")[2])
            return f"answered the {self._settings.protocol} protocol with an error: {last}"
        if _is_denial(error):
            return f"refused the connection: check the key in ${self._settings.api_key_env}"
        what = "closed the connection" if isinstance(error, ConnectionClosed) else "is unreachable"
        return f"{what} ({self.quote(str(error)) or type(error).__name__})"


def _receive(connection: ClientConnection) -> bytes:
    message = connection.recv()
    if isinstance(message, str):
        raise _ServerError(message)
    return message


def _cut(connection: ClientConnection) -> None:
    with suppress(OSError):
        connection.socket.shutdown(socket.SHUT_RDWR)


def _is_denial(error: Exception) -> bool:
    return isinstance(error, InvalidStatus) and error.response.status_code in _DENIED

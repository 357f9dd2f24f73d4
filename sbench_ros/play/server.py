"""Serves a game on loopback, under a secret path, to its own pages alone."""

import base64
import hashlib
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from sbench_ros.core.errors import InputError
from sbench_ros.play.game import Game
from sbench_ros.play.pages import (
    SCRIPT,
    chosen_action,
    message_page,
    present_page,
    step_page,
    transcript_page,
)

_HOST = "127.0.0.1"
_LONGEST_FORM = 4096
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    f"script-src 'sha256-{_SCRIPT_HASH}'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
}


class GameServer(ThreadingHTTPServer):
    """Takes its port at once, and serves once `play` gives it a game."""

    game: Game

    def __init__(self, port: int) -> None:
        try:
            super().__init__((_HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            raise InputError(f"--port {port}: {error}") from None
        self.root = f"/{secrets.token_urlsafe(16)}/"
        self.url = f"http://{_HOST}:{self.server_port}{self.root}"
        self.lock = threading.Lock()
        self.error: Exception | None = None

    def play(self, game: Game) -> None:
        """Serve until interrupted. Raises what ended the game's run, if anything does."""
        self.game = game
        self.serve_forever()

    def service_actions(self) -> None:
        if self.error:
            raise self.error


class _Handler(BaseHTTPRequestHandler):
    server: GameServer
    timeout = 60

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if (page := self._page_named(path)) is None:
            return
        asked, game = dict(parse_qsl(query)), self.server.game
        with self.server.lock:
            is_shown = game.shows_context and asked.get("episode") == str(game.episode_number)
            if not page:
                self._send(HTTPStatus.OK, present_page(game))
            elif page == "transcript" and is_shown and game.may_look_back:
                self._send(HTTPStatus.OK, transcript_page(game))
            elif page == "context" and is_shown and (step := self._step(asked)) is not None:
                game.watch(step)
                self._send(HTTPStatus.OK, step_page(game, step))
            else:
                self._show_present()

    def do_POST(self) -> None:
        if (page := self._page_named(self.path)) is None:
            return
        length = self.headers.get("Content-Length", "")
        if self.headers.get("Origin") != f"http://{self.headers['Host']}":
            self._refuse(HTTPStatus.FORBIDDEN, "Only the game's own page can act.")
        elif not (length.isdecimal() and int(length) <= _LONGEST_FORM):
            self._refuse(HTTPStatus.BAD_REQUEST, "That is no form of the game.")
        else:
            form = dict(parse_qsl(self.rfile.read(int(length)).decode("latin-1")))
            with self.server.lock:
                self._submit(page, form)

    def _submit(self, page: str, form: dict[str, str]) -> None:
        game = self.server.game
        try:
            if form.get("moment") != game.moment or not game.episode:
                pass
            elif page == "begin" and not game.turn:
                game.begin_query()
            elif page == "act" and game.turn and (action := chosen_action(form, game.turn)):
                game.act(action)
        except Exception as error:
            text = "The terminal says why. The same command goes on from here."
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, message_page("The run has stopped", text))
            self.server.error = error
        else:
            self._show_present()

    def _page_named(self, path: str) -> str | None:
        """The path after the secret. Otherwise it refuses the request, and returns None."""
        root = self.server.root
        # Another name could be another site's, which its owner has pointed at this machine.
        is_local = self.headers.get("Host", "").partition(":")[0] in (_HOST, "localhost")
        if is_local and secrets.compare_digest(path[: len(root)].encode(), root.encode()):
            return path[len(root) :]
        self._refuse(HTTPStatus.FORBIDDEN, "Open the address that `sbench play` printed.")
        return None

    def _step(self, asked: dict[str, str]) -> int | None:
        with suppress(KeyError, ValueError):
            return max(0, min(int(asked["step"]), len(self.server.game.steps) + 1))
        return None

    def _show_present(self) -> None:
        self._send(HTTPStatus.SEE_OTHER, b"", Location=self.server.root)

    def _refuse(self, status: HTTPStatus, text: str) -> None:
        self._send(status, message_page(status.phrase, text))

    def _send(self, status: HTTPStatus, body: bytes, **headers: str) -> None:
        with suppress(ConnectionError):  # The browser has moved on.
            self.send_response(status)
            for name, value in (_HEADERS | headers | {"Content-Length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass

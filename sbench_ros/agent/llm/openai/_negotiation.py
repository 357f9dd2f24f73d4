"""Sends one request in the dialect that the server takes, which it learns from refusals."""

import logging
from dataclasses import replace

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.llm.openai._body import Dialect, given_fields, request_body
from sbench_ros.agent.llm.openai._completion import completion_in
from sbench_ros.agent.llm.openai._faults import Fault, classify, may_want_responses, rejected_fields
from sbench_ros.agent.llm.openai._http import Connection, HttpResponse
from sbench_ros.core.model import ModelRequest

_OWN_FIELDS = {"seed", "parallel_tool_calls", "strict", "store", "tool_choice"}
_CHANGES = {
    "forced_call": 'a forced tool call, so tool_choice is "auto"',
    "max_tokens": "max_tokens, so the limit is sent as max_completion_tokens",
}

_log = logging.getLogger(__name__)


class Negotiator:
    """Finds a server's dialect by dropping our own fields, never one that the user has set."""

    def __init__(self, connection: Connection, endpoint: Endpoint, *, keeps_seed: bool) -> None:
        self._connection = connection
        self._keeps_seed = keeps_seed and "seed" not in endpoint.extra_body
        self._dialect = self._last = Dialect(responses=endpoint.api == "responses")
        self._may_change_api = endpoint.api == "auto"

    def send(self, request: ModelRequest, endpoint: Endpoint, seed: int) -> HttpResponse:
        """Send a request, and return the response in the last dialect that was tried."""
        dialect, response = self._adapt(request, endpoint, seed, self._dialect)
        if self._may_change_api and not _is_accepted(response) and may_want_responses(response):
            other, retried = self._adapt(request, endpoint, seed, Dialect(responses=True))
            if classify(retried) not in (Fault.URL, Fault.NAME):
                dialect, response = other, retried
        self._last = dialect
        # A change that did not help came of a misread refusal, and is forgotten.
        if _is_accepted(response):
            for name in sorted(dialect.rejected - self._dialect.rejected):
                change = _CHANGES.get(name, f"{name}, which is no longer sent")
                _log.warning("%s rejects %s.", self._connection.url, change)
            self._dialect, self._may_change_api = dialect, False
        return response

    def refused_settings(self, response: HttpResponse, endpoint: Endpoint) -> list[str]:
        """The fields from the user's settings that the last request was refused for, or lacked."""
        if _is_accepted(response):
            return ["seed"] if self._keeps_seed and self._last.responses else []
        return sorted(rejected_fields(response, self._given(endpoint, self._last)))

    def _adapt(
        self, request: ModelRequest, endpoint: Endpoint, seed: int, dialect: Dialect
    ) -> tuple[Dialect, HttpResponse]:
        while True:
            body = request_body(request, endpoint, seed, dialect)
            response = self._connection.send(dialect.path, body, endpoint.timeout_s)
            if _is_accepted(response):
                return dialect, response
            own = _OWN_FIELDS - self._given(endpoint, dialect)
            learnt = rejected_fields(response, own)
            if "tool_choice" in learnt and "forced_call" not in dialect.rejected:
                learnt = learnt - {"tool_choice"} | {"forced_call"}
            if endpoint.max_tokens and "max_completion_tokens" in response.complaint:
                learnt |= rejected_fields(response, body.keys() & {"max_tokens"})
            if learnt <= dialect.rejected:
                return dialect, response
            dialect = replace(dialect, rejected=dialect.rejected | learnt)

    def _given(self, endpoint: Endpoint, dialect: Dialect) -> set[str]:
        given = {name for name, v in given_fields(endpoint, dialect).items() if v is not None}
        return given | {"seed"} if self._keeps_seed else given


def _is_accepted(response: HttpResponse) -> bool:
    """Whether the request got as far as the model."""
    if completion_in(response) and not response.error:
        return True
    return classify(response) in (Fault.MALFORMED, Fault.OVERFLOW)

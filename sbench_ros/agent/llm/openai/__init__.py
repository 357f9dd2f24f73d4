"""The `openai` agent: a model behind any server with OpenAI's chat-completions or Responses API."""

import hashlib
import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sbench_ros.agent.llm.cache import ReplyKey
from sbench_ros.agent.llm.endpoint import TRANSPORT, Endpoint
from sbench_ros.agent.tools import Done
from sbench_ros.core.model import TRIAL_TEXT, Model, ModelReply, ModelRequest
from sbench_ros.core.tool import spec_of

if TYPE_CHECKING:
    from sbench_ros.agent.llm.openai._client import ChatClient
    from sbench_ros.agent.llm.openai._listing import ServedModel


class OpenAIAgent:
    """Asks each role's endpoint. `sleep` is what waits between retries."""

    def __init__(
        self,
        endpoints: Mapping[str, Endpoint],
        seed: int,
        *,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._endpoints = dict(endpoints)
        self._seed = seed
        self._sleep = sleep
        self.takes_images: bool = endpoints["planner"].images
        self._served: dict[ChatClient, ServedModel | None] = {}
        roles = {role: _reply_settings(endpoint) for role, endpoint in endpoints.items()}
        if roles.get("judge") == roles["planner"]:
            del roles["judge"]  # So that a judge's stored verdicts keep their keys.
        self.identity: str | None = json.dumps(
            {"agent": "openai", "seed": seed, "roles": roles}, sort_keys=True
        )

    def check(self, requests: Sequence[ModelRequest] = ()) -> None:
        """Raise `ModelMisconfiguredError` if a server refuses these, or a small request a role."""
        from sbench_ros.agent.llm.openai._preflight import check

        tools = (spec_of(Done),)
        small = (ModelRequest(role, TRIAL_TEXT, (TRIAL_TEXT,), tools) for role in self._clients)
        by_client: dict[ChatClient, list[ModelRequest]] = defaultdict(list)
        for request in requests or small:
            own = by_client[self._clients[request.role]]
            if requests or not own:
                own.append(request)
        for client, own in by_client.items():
            check(client, own, self._seed_of(0))

    def identify(self, role: str) -> ReplyKey:
        """The names of a role's model. It has no shared one if its server's list has failed."""
        endpoint, served = self._endpoints[role], self.served(role)
        own = [self._seed, _reply_settings(endpoint), served and vars(served)]
        address = os.path.expandvars(endpoint.base_url).rstrip("/")
        return ReplyKey(json.dumps(own, sort_keys=True), address if served else "")

    def served(self, role: str) -> "ServedModel | None":
        """What the role's server says of its model. It is asked once."""
        from sbench_ros.agent.llm.openai._listing import served_model

        if (client := self._clients[role]) not in self._served:
            self._served[client] = served_model(client.connection, client.endpoint.name)
        return self._served[client]

    def model(self, repeat: int) -> Model:
        """The model for one unit of work."""
        return _SeededModel(self._clients, self._seed_of(repeat))

    def _seed_of(self, repeat: int) -> int:
        digest = hashlib.sha256(f"{self._seed}/{repeat}".encode()).digest()
        # Some servers take only a signed 32-bit seed, and read a negative one as "random".
        return int.from_bytes(digest[:4]) >> 1

    @cached_property
    def _clients(self) -> dict[str, "ChatClient"]:
        # Importing the HTTP library is slow, and listing the agents should not be.
        from sbench_ros.agent.llm.openai._client import ChatClient

        def client(endpoint: Endpoint, section: str) -> ChatClient:
            return ChatClient(endpoint, section, self._sleep, keeps_seed=self._seed != 0)

        planner = client(self._endpoints["planner"], "model")
        return {
            role: planner if e == planner.endpoint else client(e, role)
            for role, e in self._endpoints.items()
        }


@dataclass(frozen=True)
class _SeededModel:
    clients: Mapping[str, "ChatClient"]
    seed: int

    def complete(self, request: ModelRequest) -> ModelReply:
        return self.clients[request.role].complete(request, self.seed)


def _reply_settings(endpoint: Endpoint) -> dict[str, object]:
    """The settings in a cache key. The address, which may move, is in the run's identity."""
    optional = {"api", "context_window"}
    unset = {n for n in optional if getattr(endpoint, n) == Endpoint.model_fields[n].default}
    return endpoint.model_dump(exclude={"base_url", *TRANSPORT, *unset})

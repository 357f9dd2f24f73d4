"""OpenRAL's client, with our model in place of its connection.

It builds the request and decodes the reply. Between the two come our cache, retries and errors.
"""

import json
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from openai.types.chat import ChatCompletion
from openral_core.exceptions import ROSPlanningError, ROSReasonerInvalidPlan
from openral_reasoner.tool_use import OpenAICompatibleToolUseClient

from sbench_ros.agent.llm.replies import InvalidReplyError, read_reply
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.core.model import ModelReply, ModelRequest, ToolSpec

# These make up for a server's parser. What the model itself got wrong is OpenRAL's to judge.
_SERVER_REPAIRS = {"call_in_content", "call_in_reasoning", "name_decorated", "string_marks"}
_SERVER_REPAIRS |= {"arguments_object", "encoded_twice"}


class RoutedClient:
    """The client of `ReasonerCore`. Call `report` after each `select_tool` that gets a reply."""

    model_id = "planner"

    def __init__(self, caller: ToolCaller) -> None:
        self._caller = caller
        self._exchange: tuple[ModelRequest, ModelReply] | None = None
        self._repairs: tuple[str, ...] = ()
        self._real = OpenAICompatibleToolUseClient(model_id=self.model_id)
        completions = SimpleNamespace(create=self._create)
        self._real._sdk_client = SimpleNamespace(chat=SimpleNamespace(completions=completions))

    def select_tool(self, **prompt: Any) -> Any:
        """Get a call. Raises `ROSReasonerInvalidPlan` for a bad reply, `ModelError` for none."""
        self._exchange, self._repairs = None, ()
        try:
            return self._real.select_tool(**prompt)
        except ROSReasonerInvalidPlan:
            raise
        except Exception as error:
            if self._exchange:
                _, reply = self._exchange
                if problem := reply.details.problem:
                    raise ROSReasonerInvalidPlan(problem) from None
                # Its decoder trusts the reply's shape, which a server need not keep to.
                raise ROSReasonerInvalidPlan(f"the reply is malformed: {error}") from None
            # OpenRAL wraps a dead server as a bad plan, which would be scored.
            raise (isinstance(error, ROSPlanningError) and error.__cause__) or error from None

    def report(self, problem: str) -> None:
        """Record the last exchange, with what was wrong with its reply."""
        assert self._exchange
        self._caller.record(*self._exchange, problem, self._repairs)

    def _create(
        self, *, messages: list[dict[str, str]], tools: list[dict[str, Any]], **_: Any
    ) -> ChatCompletion:
        system, user = (message["content"] for message in messages)
        specs = tuple(ToolSpec(**tool["function"]) for tool in tools)
        request = ModelRequest("planner", system, (user,), specs)
        reply = self._caller.complete(request)
        self._exchange = request, reply
        if reply.details.problem:
            raise InvalidReplyError(reply.details.problem)
        message = reply.message
        with suppress(InvalidReplyError):
            call = read_reply(message, specs)
            if _SERVER_REPAIRS.intersection(call.repairs):
                function = {"name": call.name, "arguments": json.dumps(call.arguments)}
                message = {"tool_calls": [{"id": "0", "type": "function", "function": function}]}
                self._repairs = call.repairs
        # Unchecked, as the library builds it from a response.
        return ChatCompletion.construct(choices=[{"message": message}])

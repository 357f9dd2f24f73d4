"""Decides whose fault a response without a usable call is: the model's, or the server's."""

from collections.abc import Callable
from dataclasses import dataclass

from sbench_ros.agent.llm.openai._completion import Completion, FinishReason, completion_in
from sbench_ros.agent.llm.openai._faults import Fault, classify
from sbench_ros.agent.llm.openai._http import HttpResponse
from sbench_ros.agent.llm.openai._truncation import is_usual_window
from sbench_ros.agent.llm.replies import (
    InvalidReplyError,
    UnknownFormatError,
    is_blank,
    opens_with_prose,
    read_reply,
)
from sbench_ros.core.model import ModelRequest

_RAN_ON = "Your reply ran on to the end of your context window. Send one short, complete call."
_WINDOW_SLACK = 8
_ROUND_LIMIT = 512  # Servers' own limits on a reply are multiples of this.
_LEAST_ROOM = 0.05  # The share of the window that a prompt must leave for the reply.


@dataclass(frozen=True)
class AttemptResult:
    """One try. Without a `fault` it is the model's reply, which a `problem` makes invalid."""

    response: HttpResponse
    completion: Completion | None = None
    fault: Fault | None = None
    problem: str = ""
    detail: str = ""  # For the user, in place of the response's complaint.


def outcome_of(
    response: HttpResponse,
    request: ModelRequest,
    limit: int | None,
    window: Callable[[], int | None],
) -> AttemptResult:
    """Classify one response.

    `limit` is the user's limit on the reply's length. `window` is called only for a cut-off reply.
    """
    completion = completion_in(response)
    if completion and _has_whole_call(completion, request):
        return AttemptResult(response, completion)
    if completion is None or response.error:
        fault = classify(response)
        if fault is not Fault.MALFORMED:
            return AttemptResult(response, completion, fault)
        # vLLM refuses a call that the limit has cut off just as one that the model has botched.
        if limit and "EOF while parsing" in response.complaint:
            return AttemptResult(response, fault=Fault.OUR_LIMIT)
        return AttemptResult(response, problem=_unreadable(response.complaint))

    tokens, finish = completion.tokens, completion.finish
    detail = f"finish reason {completion.reason or 'none'}, after {tokens.completion} tokens"
    # Some servers give a cut-off call the finish reason of a whole one.
    may_be_cut = finish in (FinishReason.NORMAL, FinishReason.LENGTH)
    if may_be_cut and limit and tokens.completion >= limit:
        return AttemptResult(response, completion, Fault.OUR_LIMIT, detail=detail)
    has_filled_window = finish is FinishReason.LENGTH and _fills(completion, window())
    if finish is FinishReason.WINDOW or has_filled_window:
        if tokens.completion < _LEAST_ROOM * (tokens.prompt + tokens.completion):
            return AttemptResult(response, completion, Fault.OVERFLOW, detail=detail)
        return AttemptResult(response, completion, problem=_RAN_ON)
    if finish is FinishReason.MALFORMED:
        return AttemptResult(response, completion, problem=_unreadable(completion.reason))
    if finish is FinishReason.NORMAL:
        return _ended_normally(response, completion, request)
    cut = Fault.OUR_LIMIT if limit and not tokens.completion else Fault.SERVER_LIMIT
    faults = {FinishReason.LENGTH: cut, FinishReason.FILTER: Fault.FILTER}
    return AttemptResult(response, completion, faults.get(finish, Fault.PASSING), detail=detail)


def _ended_normally(
    response: HttpResponse, completion: Completion, request: ModelRequest
) -> AttemptResult:
    tokens = completion.tokens
    # Without counts, only an empty list of calls shows that the model has answered.
    has_answered = tokens.completion if tokens.prompt else "tool_calls" in completion.message
    is_empty = not has_answered or tokens.is_only_thinking or not completion.reason
    if is_blank(completion.message) and is_empty:
        return AttemptResult(response, completion, Fault.PASSING, detail="the reply is empty")
    if request.library_fields is not None and completion.reason:  # It need not make a call.
        return AttemptResult(response, completion)
    try:
        read_reply(completion.message, request.tools)
    except UnknownFormatError as error:
        return AttemptResult(response, completion, Fault.NO_PARSER, detail=error.sample)
    except InvalidReplyError:
        pass
    if not completion.reason:
        return AttemptResult(response, completion, Fault.PASSING, detail="no finish reason")
    if tokens.completion and not tokens.completion % _ROUND_LIMIT:
        detail = f"no call in exactly {tokens.completion} tokens"
        return AttemptResult(response, completion, Fault.SERVER_LIMIT, detail=detail)
    return AttemptResult(response, completion)


def _has_whole_call(completion: Completion, request: ModelRequest) -> bool:
    """Whether the reply has a call that the server cannot have completed, however it ended."""
    try:
        call = read_reply(completion.message, request.tools)
    except InvalidReplyError:
        return False
    if completion.finish is FinishReason.NORMAL:
        return True
    schema = next(tool.parameters for tool in request.tools if tool.name == call.name)
    is_drafted = "call_in_reasoning" in call.repairs or (
        "call_in_content" in call.repairs and opens_with_prose(completion.message)
    )
    return not is_drafted and call.arguments.keys() >= set(schema.get("required", ()))


def _fills(completion: Completion, window: int | None) -> bool:
    """Whether the prompt and the reply together reached the end of the model's window."""
    prompt, reply = completion.tokens.prompt, completion.tokens.completion
    if window and prompt + reply >= window - _WINDOW_SLACK:
        return True
    # Windows are round numbers, and so are limits on a reply. Which was reached shows in the sum.
    return bool(prompt and reply % 128 and reply % 100) and is_usual_window(prompt + reply, 1024)


def _unreadable(reason: str) -> str:
    return f"The server could not read your tool call ({reason[:300]}). Send one complete call."

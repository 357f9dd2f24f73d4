"""A server's answer in either API, as one message with its token counts and why it ended."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from sbench_ros.agent.llm.openai._http import HttpResponse

_LONGEST_NAME = 120


class FinishReason(Enum):
    """Why generation ended."""

    NORMAL = auto()
    LENGTH = auto()
    WINDOW = auto()
    FILTER = auto()
    MALFORMED = auto()
    FAULT = auto()


# The first match decides, and a reason that nothing matches is the server's fault.
_FINISHES = {
    FinishReason.MALFORMED: r"malformed|unexpected_tool_call|tool_use_failed|invalid_tool_call",
    FinishReason.WINDOW: r"model_length|context",
    FinishReason.LENGTH: r"length|max_\w*tokens|token_limit",
    FinishReason.FILTER: r"filter|safety|refusal|recitation|prohibited|block|sensitive|guardrail"
    r"|spii",
    FinishReason.NORMAL: r"^(|stop(ped|_sequence)?|eos(_token)?|end(_turn)?|completed?"
    r"|(tool|function)_(calls?|use))$",
}


@dataclass(frozen=True)
class TokenCounts:
    """A reply's token counts, or 0. `prompt` includes `cached`, and `completion` thinking."""

    prompt: int = 0
    completion: int = 0
    cached: int = 0
    is_only_thinking: bool = False


@dataclass(frozen=True)
class Completion:
    """A reply in the chat-completions shape. `reason` is the server's word for `finish`."""

    message: dict[str, Any]
    finish: FinishReason
    reason: str
    tokens: TokenCounts
    answered_by: str


def completion_in(response: HttpResponse) -> Completion | None:
    """Parse a response. None if it has neither a message nor a reason for lacking one."""
    body = response.json
    match response.status, body:
        case 200, {"choices": [dict(choice), *_]}:
            message, reason = choice.get("message"), _word(choice.get("finish_reason"))
            # A gateway may call every ending "stop", and keep the provider's word beside it.
            native = _word(choice.get("native_finish_reason"))
            if _finish(native) not in (FinishReason.NORMAL, FinishReason.FAULT):
                reason = native
        case 200, {"output": list(output)}:
            details = body.get("incomplete_details")
            reason = _word(details.get("reason")) if isinstance(details, dict) else ""
            message, reason = _message_of(output), reason or _word(body.get("status"))
        case _:
            return None
    finish = FinishReason.FAULT if response.error else _finish(reason)
    if not isinstance(message, dict):
        if finish is FinishReason.NORMAL:
            return None
        message = {}
    return Completion(message, finish, reason, tokens_in(response), _answered_by(body))


def tokens_in(response: HttpResponse) -> TokenCounts:
    """What the server counted, under any of the names that servers use."""
    usage = response.json.get("usage") if isinstance(response.json, dict) else None

    def count(*paths: str) -> int:
        return max(_count(usage, path) for path in paths)

    read = count("cache_read_input_tokens")
    cached = read or count(
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        "prompt_cache_hit_tokens",
        "cached_tokens",
    )
    prompt, total = count("prompt_tokens", "input_tokens"), count("total_tokens")
    # Anthropic's counts leave the cache's share out of the prompt, and some gateways keep that.
    if (apart := cached + count("cache_creation_input_tokens")) > prompt:
        prompt += apart
    completion = count("completion_tokens", "output_tokens")
    thinking = count(
        "completion_tokens_details.reasoning_tokens",
        "output_tokens_details.reasoning_tokens",
        "reasoning_tokens",
    )
    if thinking > completion and not total:
        completion += thinking
    # Gemini's thinking shows only in the total.
    whole = max(completion, total - prompt if prompt else 0)
    return TokenCounts(prompt, whole, cached, is_only_thinking=whole > 0 == completion)


def _count(usage: Any, path: str) -> int:
    for key in path.split("."):
        usage = usage.get(key) if isinstance(usage, dict) else None
    return int(usage) if isinstance(usage, int | float) and 0 <= usage < 2**29 else 0


def _word(value: Any) -> str:
    return "".join(filter(str.isprintable, value[:_LONGEST_NAME])) if isinstance(value, str) else ""


def _finish(reason: str) -> FinishReason:
    found = (finish for finish, sign in _FINISHES.items() if re.search(sign, reason.lower()))
    return next(found, FinishReason.FAULT)


def _answered_by(body: dict[str, Any]) -> str:
    model, provider, build = map(_word, map(body.get, ("model", "provider", "system_fingerprint")))
    return " ".join(filter(None, (model, provider and f"via {provider}", build and f"({build})")))


def _message_of(output: list[Any]) -> dict[str, Any]:
    """The Responses API's output items as one assistant message."""
    calls: list[Any] = []
    texts: dict[str, str] = {}
    for item in output:
        match item:
            case {"type": "function_call"}:
                function = {"name": item.get("name"), "arguments": item.get("arguments")}
                calls.append({"id": item.get("call_id"), "type": "function", "function": function})
            case {"type": "message" | "reasoning" as kind, "content": list(parts)}:
                words = (p.get("text", p.get("refusal")) for p in parts if isinstance(p, dict))
                key = "content" if kind == "message" else kind
                texts[key] = texts.get(key, "") + "".join(w for w in words if isinstance(w, str))
    return {"role": "assistant", "content": None, **texts, "tool_calls": calls}

"""What a server's refusal means. Servers share no error codes, so this reads their words."""

import re
from collections.abc import Collection
from enum import Enum

from sbench_ros.agent.llm.openai._http import HttpResponse


class Fault(Enum):
    """Why a response is not a reply. The value is what the user is told."""

    PASSING = "{url} gave no reply in {tries}."
    TIME_OUT = "{url} gave no reply in {tries}. If the model is slow, raise {section}.timeout_s."
    RATE_LIMIT = (
        "{url} limits the rate of requests for longer than {section}.rate_limit_wait_s. "
        "Raise that, lower --jobs, or run the same command later."
    )
    REFUSED = "{url} refused the request."
    FILTER = (
        "The provider's content filter stopped the request. "
        "Have the filter relaxed, or use another provider."
    )
    OUR_LIMIT = (
        "The reply ran into {section}.max_tokens, which counts thinking too. "
        "Raise or remove that setting."
    )
    SERVER_LIMIT = (
        "The server cut the reply off at its own max_tokens in {tries}. Set {section}.max_tokens "
        "higher, or ask for less thinking. If the model's window ended there, give its size as "
        "{section}.context_window."
    )
    NO_ROOM_FOR_LIMIT = (
        "The prompt fits the model's window, but not with {section}.max_tokens after it, or with "
        "the server's default for that. Set it lower."
    )
    CUT_PROMPT = (
        "The server silently truncated the prompt. Serve the model with a longer context "
        "(Ollama: OLLAMA_CONTEXT_LENGTH)."
    )
    OVERFLOW = "The prompt outgrew the model's context."
    MALFORMED = "The server could not read the model's tool call."
    KEY = "{url} refused access, and {key_state}."
    QUOTA = "The account behind the key has no credit left at {url}."
    URL = "{url} is not an OpenAI-compatible endpoint. Check {url_setting}{url_hint}."
    NAME = "{url} does not serve {name!r}. Check {name_setting}."
    NO_IMAGES = (
        "{name!r} takes no images. Set {section}.images to false, "
        "or serve a vision model (llama.cpp needs --mmproj)."
    )
    TOO_MANY_IMAGES = (
        "{url} takes fewer images in a prompt. Lower {section}.max_images; the rest are tiled."
    )
    NO_TOOLS = (
        "{url} does not take tool calls for {name!r}. Start vLLM with --enable-auto-tool-choice "
        "and --tool-call-parser, or llama.cpp with --jinja."
    )
    NO_PARSER = (
        "{url} leaves the model's tool calls in the text, in a format that cannot be read here. "
        "The server lacks this model's tool-call parser: start vLLM or SGLang with its "
        "--tool-call-parser, or llama.cpp with --jinja."
    )
    NO_SYSTEM = "{name!r} takes no system message. Set {section}.system_role to false."
    REASONING = "{name!r} needs another reasoning_effort. Set it in {section}.extra_body."
    SETTING = "{url} rejects a setting that was given. Change or remove it:"


TRANSIENT = (Fault.PASSING, Fault.TIME_OUT, Fault.RATE_LIMIT)

# The first match decides. A malformed call comes first, since its refusal may quote the model.
_SIGNS = {
    Fault.MALFORMED: (
        r"tool_use_failed|failed_generation|output_parse_failed|malformed[ _]function[ _]call"
        r"|validation errors? for (list\[|function(?!definition))|tool call validation failed"
        r"|(error parsing|failed to parse|could not parse|unable to parse) (the )?"
        r"((model('s)? )?(tool.?call|function.?call|input at pos)|model('s)? output)"
        r"|model (produced|generated|returned) (an? )?(invalid|malformed)"
        r"|(invalid|malformed) (tool|function).?call(?!ing)"
    ),
    # llama.cpp says this when its slots together fill the cache that they share.
    Fault.PASSING: r"context size has been exceeded|out of memory|no replica",
    Fault.OVERFLOW: (
        r"context[ _](length|size|window|limit)|maximum (model|prompt|input) length|max_model_len"
        r"|(prompt|input|request) (is )?too long|exceeds the maximum number of tokens"
        r"|reduce the length of the (messages|prompt)|model token limit|range of input length"
        r"|input (length|tokens?).{0,40}exceed|inputs`? tokens \+|too many (input|prompt) tokens"
        r"|max_tokens must be at least 1, got -|inputs`? must have less than|prompt tokens too long"
        r"|prompt exceeds|tokens in the prompt cannot exceed|prompt length.{0,40}exceed"
    ),
    Fault.FILTER: (
        r"content[ _](filter|policy|management)|moderation|flagged|prohibited_content"
        r"|data_inspection_failed|content exists risk"
    ),
    Fault.QUOTA: r"insufficient[ _](quota|balance|credits?)|credit balance",
    Fault.NO_IMAGES: (
        r"not a multimodal model|at most 0 image|image(s| input| content)? (is|are) not supported"
        r"|(not|that) support (image|vision|multimodal)|image_url is only supported"
        r"|unknown variant .image_url|content(\W| )+must be a string"
    ),
    Fault.TOO_MANY_IMAGES: r"(at most|up to|maximum of) \d+ image|too many images",
    Fault.NO_SYSTEM: r"system (role|messages?) (is |are )?not supported",
    Fault.REASONING: r"reasoning_effort",
    Fault.NO_TOOLS: (
        r"--tool-call-parser|--enable-auto-tool-choice|--jinja"
        r"|(not|that) support (tools|tool use|tool call|function call)"
    ),
    Fault.KEY: r"(invalid|incorrect) api[ _]key|api[ _]key (is )?(not valid|invalid)",
    Fault.NAME: (
        r"\bmodels?\b.{0,200}(not found|not exist)|model_not_found"
        r"|(unknown|invalid|no such|not a valid) model"
    ),
}
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests|resource.exhausted", re.IGNORECASE)
_FORCED_CALL = re.compile(r"tool.?choice|forc\w+ (a )?(tool|function)", re.IGNORECASE)
_RESPONSES_ONLY = re.compile(
    r"/responses|responses (api|endpoint)|not a chat model|unsupported_api_for_model"
    r"|operation is unsupported|chatcompletion operation does not work",
    re.IGNORECASE,
)
_NEAR = 80
_QUOTED_FIELD = re.compile(r"""\w+\\?["']\s*:\s*(?:-?\d|true|false)""", re.IGNORECASE)
_REJECTION = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed)"
    r"|deprecated|invalid|only|instead|must|should|too (large|small|high)|cannot|range",
    re.IGNORECASE,
)


def classify(response: HttpResponse) -> Fault:
    """Name the fault in a response that holds no reply."""
    status, complaint = _status(response), response.complaint
    if status is None:
        return Fault.TIME_OUT if response.timed_out else Fault.PASSING
    signs = (fault for fault, sign in _SIGNS.items() if re.search(sign, complaint, re.IGNORECASE))
    sign = next(signs, None)
    if status == 402 or sign is Fault.QUOTA:
        return Fault.QUOTA
    if status == 429 or (status in (200, 403) and not sign and _RATE_LIMIT.search(complaint)):
        # One request above the tokens allowed in a minute will never pass.
        return Fault.REFUSED if "request too large" in complaint.lower() else Fault.RATE_LIMIT
    if status in (401, 403):
        return Fault.FILTER if sign is Fault.FILTER else Fault.KEY
    if status in (200, 408, 409, 424, 425, 498, 499) or status > 501:
        is_lasting = sign in (Fault.MALFORMED, Fault.OVERFLOW, Fault.FILTER)
        return sign if sign and is_lasting else Fault.PASSING
    if sign:
        return sign
    if status < 400 or status in (404, 405, 501):
        return Fault.URL
    return Fault.PASSING if status == 500 else Fault.REFUSED


def rejected_fields(response: HttpResponse, sent: Collection[str]) -> set[str]:
    """The fields among `sent` that the server says it does not take."""
    fault, complaint = classify(response), response.complaint
    if fault not in (Fault.REFUSED, Fault.URL, Fault.NO_TOOLS, Fault.REASONING):
        return set()
    # Some servers quote the request, so only a field that is named by the rejection counts.
    spans = (found.span() for found in _REJECTION.finditer(complaint))
    near = " ".join(complaint[max(0, start - _NEAR) : end + _NEAR] for start, end in spans)
    named = set(re.findall(r"\w+", _QUOTED_FIELD.sub("", near).lower()))
    named |= {"tool_choice"} if _FORCED_CALL.search(complaint) else set()
    return named.intersection(sent)


def may_want_responses(response: HttpResponse) -> bool:
    """Whether a refusal of the chat-completions API is reason to try the Responses API."""
    fault = classify(response)
    is_missing = fault in (Fault.URL, Fault.NAME) and response.status in (404, 405, 501)
    is_redirected = fault not in TRANSIENT and bool(_RESPONSES_ONLY.search(response.complaint))
    return is_missing or is_redirected


def _status(response: HttpResponse) -> int | None:
    """The HTTP status, or the one that an error inside HTTP 200 says it should have been."""
    if response.status == 200 and isinstance(response.error, dict):
        for key in ("code", "status", "status_code"):
            if re.fullmatch(r"[45][0-9][0-9]", code := str(response.error.get(key))):
                return int(code)
    return response.status

"""Tell what a server's refusal means. Servers share no error codes, so this reads their words."""

import re
from enum import Enum

from sbench_ros.agent._openai_http import Response


class Fault(Enum):
    """Why a response is not a reply. The value is what the user is told."""

    PASSING = "{url} gave no reply."
    REFUSED = "{url} refused the request."
    OVERFLOW = (
        "The prompt outgrew the model's context. Serve {name!r} with a longer one, "
        "or lower {section}.max_tokens or {section}.max_images."
    )
    KEY = "{url} refused access, and {key_state}. Set that variable, or {section}.api_key_env."
    QUOTA = "The account behind the key has no credit left at {url}."
    URL = "{url} is not a chat-completions endpoint. Check {url_setting}{url_hint}."
    NAME = "{url} does not serve {name!r}. Check {name_setting}."
    NO_IMAGES = (
        "{name!r} takes no images. Set {section}.images to false, "
        "or serve a vision model (llama.cpp needs --mmproj)."
    )
    TOO_MANY_IMAGES = (
        "{url} takes fewer images in a prompt. Lower {section}.max_images; the rest are tiled."
    )
    NO_TOOLS = (
        "{url} does not take these tool calls. Start vLLM with --enable-auto-tool-choice and "
        "--tool-call-parser, or llama.cpp with --jinja. If only tool_choice is refused, "
        "set it to auto in {section}.extra_body."
    )
    NO_SYSTEM = "{name!r} takes no system message. Set {section}.system_role to false."
    REASONING = "{name!r} needs another reasoning_effort. Set it in {section}.extra_body."
    MAX_TOKENS = "{name!r} cannot write that many tokens. Lower {section}.max_tokens."


# The first match decides: an overflow mentions max_tokens, for one.
_SIGNS = {
    Fault.OVERFLOW: (
        r"context[ _](length|size|window)|maximum model length|max_model_len"
        r"|(prompt|input) is too long|exceeds the maximum number of tokens"
    ),
    Fault.NO_IMAGES: (
        r"not a multimodal model|at most 0 image|image(s| input| content)? (is|are) not supported"
        r"|(not|that) support (image|vision|multimodal)|image_url is only supported"
    ),
    Fault.TOO_MANY_IMAGES: r"(at most|up to|maximum of) \d+ image|too many images",
    Fault.NO_SYSTEM: r"system (role|messages?) (is |are )?not supported",
    Fault.REASONING: r"reasoning_effort",
    Fault.NO_TOOLS: (
        r"--tool-call-parser|--enable-auto-tool-choice|--jinja|(not|that) support tool"
        r"|tool_choice\b.{0,60}not support"
    ),
    Fault.MAX_TOKENS: r"max_(completion_)?tokens.{0,30}(too large|less than|at most)",
    Fault.KEY: r"(invalid|incorrect) api[ _]key|api[ _]key (is )?(not valid|invalid)",
    Fault.NAME: (
        r"\bmodel\b.{0,200}(not found|not exist)|model_not_found"
        r"|(unknown|invalid|no such|not a valid) model"
    ),
}
_OPTIONAL_FIELDS = ("seed", "temperature", "parallel_tool_calls", "strict", "max_tokens")
_NEAR = 80
_QUOTED_FIELD = re.compile(r"""\w+\\?["']\s*:\s*(?:-?\d|true|false)""", re.IGNORECASE)
_REJECTION = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed)"
    r"|deprecated|invalid|only|instead",
    re.IGNORECASE,
)


def classify(response: Response) -> Fault:
    """Name the fault in a response that holds no reply."""
    status = response.status
    if status in (401, 403):
        return Fault.KEY
    if status == 402 or (status == 429 and "insufficient_quota" in response.complaint):
        return Fault.QUOTA
    if status is None or status in (200, 408, 409, 429) or status > 501:
        return Fault.PASSING
    for fault, sign in _SIGNS.items():
        if re.search(sign, response.complaint, re.IGNORECASE):
            return fault
    if status < 400 or status in (404, 405, 501):
        return Fault.URL
    return Fault.PASSING if status == 500 else Fault.REFUSED


def rejected_fields(response: Response) -> set[str]:
    """The optional fields that the server says it does not take."""
    if response.status not in (400, 422) or not _REJECTION.search(response.complaint):
        return set()
    if classify(response) is not Fault.REFUSED:
        return set()
    # Some servers quote the request, so only a field that is named by the rejection counts.
    complaint = response.complaint
    spans = (found.span() for found in _REJECTION.finditer(complaint))
    near = " ".join(complaint[max(0, start - _NEAR) : end + _NEAR] for start, end in spans)
    return set(_OPTIONAL_FIELDS).intersection(re.findall(r"\w+", _QUOTED_FIELD.sub("", near)))

"""Find a wrong URL, key or model name before a run starts."""

import difflib
import logging

from sbench_ros.agent._openai_client import ChatClient, reply_in
from sbench_ros.agent._openai_faults import Fault, classify
from sbench_ros.agent._openai_http import Response
from sbench_ros.contract._model import ModelMisconfiguredError, ModelRequest

_TIMEOUT_S = 4.0
_PROBE = ModelRequest("planner", "Answer in one word.", ("Ready?",), ())
_PROBE_TOKENS = 16

_log = logging.getLogger(__name__)


def check(client: ChatClient) -> None:
    """Read the list of models, and send a tiny chat request if that leaves a doubt."""
    connection, name = client.connection, client.endpoint.name
    timeout_s = min(_TIMEOUT_S, client.endpoint.timeout_s)
    listing = connection.send("/models", None, timeout_s)
    if listing.status is None:
        raise ModelMisconfiguredError(
            f"No model server answers at {connection.url} ({connection.quote(listing)}). "
            f"Start one, or check {connection.url_setting}."
        )
    served = _names(listing)
    if name in served and connection.has_key:
        # The list vouches for the key only if it is closed to those without one.
        anonymous = connection.send("/models", None, timeout_s, with_key=False)
        if classify(anonymous) is Fault.KEY:
            return

    limits = {"timeout_s": timeout_s, "max_tokens": _PROBE_TOKENS}
    response = client.ask_once(_PROBE, client.endpoint.model_copy(update=limits), seed=0)
    nearest = difflib.get_close_matches(name, served, n=1, cutoff=0) if name not in served else []
    remark = f"The nearest name that it lists is {nearest[0]!r}." if nearest else ""
    if reply_in(response) is not None:
        # Hosted services have unlisted aliases, and llama.cpp answers to any name.
        if nearest:
            _log.warning("%s answers to %r but does not list it. %s", connection.url, name, remark)
        return

    fault = classify(response)
    if fault in (Fault.KEY, Fault.QUOTA):
        raise client.error(fault, response)
    if nearest or fault is Fault.NAME:
        raise client.error(Fault.NAME, response, remark)
    if fault is Fault.URL or (not served and _is_foreign(response)):
        raise client.error(Fault.URL, response)
    # Anything else may be a busy server, a model that is loading, or dislike of so small a request.


def _names(listing: Response) -> list[str]:
    models = listing.json.get("data") if isinstance(listing.json, dict) else listing.json
    if listing.status != 200 or not isinstance(models, list):
        return []
    names = [model.get("id") for model in models if isinstance(model, dict)]
    return [name for name in names if isinstance(name, str)]


def _is_foreign(response: Response) -> bool:
    """Whether this looks like some other web server's answer."""
    if response.status == 200:
        return not (isinstance(response.json, dict) and {"choices", "error"} & set(response.json))
    return classify(response) is Fault.REFUSED and response.json is None

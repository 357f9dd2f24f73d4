"""Finds a wrong URL, key, model name or setting before a run starts."""

import difflib
import logging
from collections.abc import Sequence
from dataclasses import replace

from sbench_ros.agent.llm.openai._client import ChatClient
from sbench_ros.agent.llm.openai._faults import TRANSIENT, Fault
from sbench_ros.agent.llm.openai._http import HttpResponse
from sbench_ros.agent.llm.openai._listing import TIMEOUT_S, entry_for, listed_models
from sbench_ros.core.model import ModelMisconfiguredError, ModelRequest

# A busy server, a model that is loading and one bad reply say nothing of the run's requests.
_INCONCLUSIVE = (*TRANSIENT, Fault.FILTER, Fault.OUR_LIMIT, Fault.SERVER_LIMIT)
_NO_ROOM = "It had next to no memory in it, so serve the model with a longer context."

_log = logging.getLogger(__name__)


def check(client: ChatClient, requests: Sequence[ModelRequest], seed: int) -> None:
    """Read the list of models, and send each request once. Raises `ModelMisconfiguredError`."""
    connection, name = client.connection, client.endpoint.name
    # A refusal comes at once, so a slow reply is not waited for.
    timeout_s = min(TIMEOUT_S, client.endpoint.timeout_s)
    endpoint = client.endpoint.model_copy(update={"timeout_s": timeout_s})
    listing = connection.send("models", None, timeout_s)
    if listing.status is None:  # Once more, as a sound server drops a connection now and then.
        listing = connection.send("models", None, timeout_s)
    served = listed_models(listing)
    remark = ""
    if served and entry_for(name, served) is None:
        [nearest] = difflib.get_close_matches(name, served, n=1, cutoff=0)
        remark = f"The nearest name that it lists is {connection.shown(nearest)!r}."

    for request in requests:
        outcome = client.try_once(request, endpoint, seed)
        if listing.status is None and outcome.response.status is None:
            raise ModelMisconfiguredError(
                f"No model server answers at {connection.url} ({connection.quote(listing)}). "
                f"Start one, or check {connection.url_setting}."
            )
        fault = outcome.fault
        if fault and not served and _is_foreign(outcome.response):
            fault = Fault.URL
        elif remark and fault is Fault.URL:
            fault = Fault.NAME
        if fault and fault not in _INCONCLUSIVE:
            remarks = {Fault.NAME: remark, Fault.REFUSED: remark, Fault.OVERFLOW: _NO_ROOM}
            error = client.error(replace(outcome, fault=fault), remark=remarks.get(fault, ""))
            raise ModelMisconfiguredError(str(error))
        if outcome.response.timed_out:
            break
    if remark:  # Hosted services have unlisted aliases, and llama.cpp answers to any name.
        _log.warning("%s does not list %r. %s", connection.url, name, remark)


def _is_foreign(response: HttpResponse) -> bool:
    """Whether this looks like some other web server's answer."""
    if response.status == 200:
        keys = {"choices", "output", "error"}
        return not (isinstance(response.json, dict) and keys & set(response.json))
    return response.status == 400 and response.json is None

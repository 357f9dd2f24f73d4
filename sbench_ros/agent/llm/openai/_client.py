"""Gets a reply from one endpoint: it retries what a retry can cure, and explains the rest."""

import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from sbench_ros.agent.llm.endpoint import (
    LONGEST_BACK_OFF_S,
    MOST_TIME_OUTS,
    SHORT_DEADLINES_S,
    Endpoint,
)
from sbench_ros.agent.llm.openai._body import LENGTH_FIELDS, length_limit
from sbench_ros.agent.llm.openai._completion import tokens_in
from sbench_ros.agent.llm.openai._faults import TRANSIENT, Fault
from sbench_ros.agent.llm.openai._http import Connection
from sbench_ros.agent.llm.openai._listing import served_window
from sbench_ros.agent.llm.openai._negotiation import Negotiator
from sbench_ros.agent.llm.openai._outcome import AttemptResult, outcome_of
from sbench_ros.agent.llm.openai._retry_after import asked_wait_s
from sbench_ros.agent.llm.openai._truncation import TruncationCheck
from sbench_ros.agent.llm.rate_limit import RateLimitPause
from sbench_ros.core.model import (
    ModelError,
    ModelMisconfiguredError,
    ModelOverflowError,
    ModelReply,
    ModelRequest,
    ModelUnreachableError,
    ReplyDetails,
)

# These end one unit. Any other lasting fault would meet every unit, and so ends the run.
_OF_ONE_REQUEST = {Fault.REFUSED, Fault.FILTER, Fault.OUR_LIMIT, Fault.SERVER_LIMIT}
_OF_ONE_REQUEST |= {Fault.NO_ROOM_FOR_LIMIT, Fault.CUT_PROMPT}
_FIRST_BACK_OFF_S = 0.5
_SHORT_REPLY = 256
_RESERVED_BY_SERVER = re.compile(r"max_new_tokens|\d{3} (in|for) the (completion|output)")


@dataclass
class _Attempts:
    """What one request has taken so far. The tokens are those of every try."""

    tries: int = 0
    seconds: float = 0.0  # Of the last try.
    prompt_tokens: int = 0
    completion_tokens: int = 0


class ChatClient:
    """One endpoint, and what has been learnt about it. It keeps no conversation."""

    def __init__(
        self, endpoint: Endpoint, section: str, sleep: Callable[[float], None], *, keeps_seed: bool
    ) -> None:
        """`section` is where its settings are. `keeps_seed` says that the user chose the seed."""
        self.endpoint = endpoint
        self.connection = Connection(endpoint, section)
        self._section = section
        self._sleep = sleep
        self._pause = RateLimitPause(self.connection.url)
        self._negotiator = Negotiator(self.connection, endpoint, keeps_seed=keeps_seed)
        self._truncation = TruncationCheck(images=endpoint.max_images if endpoint.images else 0)
        self._window = endpoint.context_window

    def complete(self, request: ModelRequest, seed: int) -> ModelReply:
        """Ask until there is a reply, or raise `ModelError`."""
        attempts = _Attempts()
        try:
            outcome = self._ask(request, self.endpoint, seed, attempts)
            seconds = attempts.seconds
            if outcome.fault is Fault.OVERFLOW and self._fits_alone(
                outcome, request, seed, attempts
            ):
                outcome = replace(outcome, fault=Fault.NO_ROOM_FOR_LIMIT)
            if not outcome.fault:
                outcome = self._check_truncation(outcome, request, seed, attempts)
            if outcome.fault:
                raise self.error(outcome, tries=attempts.tries)
        except ModelError as error:
            error.spent_tokens = attempts.prompt_tokens, attempts.completion_tokens
            raise
        return self._reply(outcome, attempts, seconds)

    def try_once(self, request: ModelRequest, endpoint: Endpoint, seed: int) -> AttemptResult:
        """Try a request once, resending only to find the server's dialect."""
        response = self._negotiator.send(request, endpoint, seed)
        outcome = outcome_of(response, request, length_limit(endpoint), self._context_window)
        if refused := self._negotiator.refused_settings(response, endpoint):
            names = ", ".join(map(self._setting_of, refused))
            said = (
                self.connection.quote(response) if outcome.fault else "the Responses API has none"
            )
            return replace(outcome, fault=Fault.SETTING, detail=f"{names}; {said}")
        return outcome

    def error(self, outcome: AttemptResult, *, tries: int = 1, remark: str = "") -> ModelError:
        """The exception that names the cause and the setting to change."""
        fault, connection, section = outcome.fault, self.connection, self._section
        assert fault
        advice = fault.value.format(
            url=connection.url,
            name=self.endpoint.name,
            section=section,
            tries=f"{tries} tries" if tries > 1 else "1 try",
            url_setting=connection.url_setting,
            url_hint="" if connection.url.endswith("/v1") else ", which usually ends in /v1",
            name_setting=f"{section}.name" + (" (--model)" if section == "model" else ""),
            key_state=self._key_state(),
        )
        said = connection.shown(outcome.detail) or connection.quote(outcome.response)
        said = said if fault is Fault.SETTING else f"({said})"
        text = " ".join(filter(None, (advice, remark, said)))
        if fault in TRANSIENT:
            return ModelUnreachableError(text)
        if fault is Fault.OVERFLOW:
            return ModelOverflowError(text)
        return ModelError(text) if fault in _OF_ONE_REQUEST else ModelMisconfiguredError(text)

    def _ask(
        self, request: ModelRequest, endpoint: Endpoint, seed: int, attempts: _Attempts
    ) -> AttemptResult:
        """Retry until an outcome is not worth another try, and return that."""
        failures = limits = time_outs = 0
        waited_s = 0.0
        if pause_s := min(self._pause.left_s, endpoint.rate_limit_wait_s):
            self._sleep(pause_s)  # The server has asked some worker of the run to slow down.
        while True:
            started = time.monotonic()
            outcome = self.try_once(request, endpoint, seed)
            tokens = tokens_in(outcome.response)
            attempts.tries, attempts.seconds = attempts.tries + 1, time.monotonic() - started
            attempts.prompt_tokens += tokens.prompt
            attempts.completion_tokens += tokens.completion
            fault = outcome.fault
            # Sampling may well end otherwise the next time, and the server needs no rest first.
            is_sampled = outcome.completion and fault in (Fault.FILTER, Fault.SERVER_LIMIT)
            if not (is_sampled or fault in TRANSIENT):
                return outcome
            asked_s = 0.0 if outcome.completion else asked_wait_s(outcome.response)
            if fault is Fault.RATE_LIMIT:
                wait_s, limits = max(asked_s, _back_off_s(limits)), limits + 1
                waited_s += wait_s
            else:
                wait_s = 0.0 if is_sampled else max(asked_s, _back_off_s(failures))
                failures, waited_s = failures + 1, waited_s + asked_s
                time_outs += fault is Fault.TIME_OUT
            is_slow = time_outs >= max(MOST_TIME_OUTS, SHORT_DEADLINES_S / endpoint.timeout_s)
            if failures > endpoint.retries or waited_s > endpoint.rate_limit_wait_s or is_slow:
                return outcome
            if fault is Fault.RATE_LIMIT:
                self._pause.extend(wait_s)
            self._sleep(wait_s)

    def _fits_alone(
        self, outcome: AttemptResult, request: ModelRequest, seed: int, attempts: _Attempts
    ) -> bool:
        """Whether an overflow came only of the room that is kept for the reply."""
        is_limited = bool(length_limit(self.endpoint))
        if not is_limited and not _RESERVED_BY_SERVER.search(outcome.response.complaint):
            return False
        limit = None if is_limited else _SHORT_REPLY
        extra = {k: v for k, v in self.endpoint.extra_body.items() if k not in LENGTH_FIELDS}
        shorter = self.endpoint.model_copy(update={"max_tokens": limit, "extra_body": extra})
        return self._ask(request, shorter, seed, attempts).fault is not Fault.OVERFLOW

    def _check_truncation(
        self, outcome: AttemptResult, request: ModelRequest, seed: int, attempts: _Attempts
    ) -> AttemptResult:
        def count(padded: ModelRequest) -> int:
            answer = self._ask(padded, self.endpoint, seed, attempts)
            if answer.fault in TRANSIENT:
                raise self.error(answer, tries=attempts.tries)
            if answer.fault is Fault.OVERFLOW:  # Then the server does not cut prompts.
                return 0
            if not (counted := tokens_in(answer.response).prompt):
                detail = "it counted no tokens when the prompt's length was checked"
                raise self.error(replace(answer, fault=Fault.PASSING, detail=detail))
            return counted

        tokens = tokens_in(outcome.response).prompt
        if self._truncation.is_cut(request, tokens, count):
            return replace(outcome, fault=Fault.CUT_PROMPT, detail=f"it read only {tokens} tokens")
        return outcome

    def _reply(self, outcome: AttemptResult, attempts: _Attempts, seconds: float) -> ModelReply:
        completion, tokens = outcome.completion, tokens_in(outcome.response)
        details = ReplyDetails(
            answered_by=completion.answered_by if completion else "",
            cached_tokens=tokens.cached,
            problem=outcome.problem,
            was_refused=completion is None,
            discarded_prompt_tokens=attempts.prompt_tokens - tokens.prompt,
            discarded_completion_tokens=attempts.completion_tokens - tokens.completion,
        )
        if completion:
            message = completion.message
        else:
            error = outcome.response.error
            written = error.get("failed_generation") if isinstance(error, dict) else None
            message = {"role": "assistant", "content": written}
        return ModelReply(message, tokens.prompt, tokens.completion, seconds, details=details)

    def _context_window(self) -> int | None:
        self._window = self._window or served_window(self.connection, self.endpoint.name)
        return self._window

    def _setting_of(self, field: str) -> str:
        extra = self.endpoint.extra_body
        if field in LENGTH_FIELDS and self.endpoint.max_tokens:
            return f"{self._section}.max_tokens"
        if field == "seed" and field not in extra:
            return "seed (--seed)"
        is_named = field == "temperature" and field not in extra
        return f"{self._section}.{'' if is_named else 'extra_body.'}{field}"

    def _key_state(self) -> str:
        variable = self.endpoint.api_key_env
        flag = " (--api-key-env)" if self._section == "model" else ""
        setting = f"{self._section}.api_key_env{flag}"
        if not variable:
            return f"no key was sent. Name the variable that holds this server's key in {setting}"
        state = "the key came from ${}" if self.connection.has_key else "${} holds no key"
        return f"{state.format(variable)}. Set that variable, or {setting}"


def _back_off_s(failures: int) -> float:
    # The jitter keeps workers that failed together from returning together.
    longest_s = min(LONGEST_BACK_OFF_S, _FIRST_BACK_OFF_S * 2.0 ** min(failures, 10))
    return longest_s * random.uniform(0.75, 1.0)

"""The model that settles what free text says, with its verdicts kept on disk."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from sbench_ros.agent.llm.endpoint import TRANSPORT, Endpoint
from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.config.loading import load_settings
from sbench_ros.config.settings import Settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.files import write_atomically
from sbench_ros.core.model import ModelError, ModelMisconfiguredError, ModelUnreachableError
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool, spec_of
from sbench_ros.scoring.claims import ClaimResult, JudgeQuestion

FOLDER = "judge"


class ClaimVerdict(Tool):
    """Say whether the memory states the claim."""

    shown_name = "Verdict"

    stated: bool
    lines: list[int] = Field(
        default_factory=list, description="The lines that state it, by number."
    )


class _StoredVerdict(BaseModel):
    format: Literal[1]
    model: str
    claim: str
    stated: bool
    lines: list[int]


class CauseJudge:
    """Asks a model whether a memory states a claim. After a fatal fault it uses only its cache."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.name
        self.fault = ""  # Why the last question got no verdict.
        self._agent = OpenAIAgent({"planner": endpoint}, seed=0)
        self._caller: ToolCaller | None = None
        self._fatal_fault = ""

    def ask(self, question: JudgeQuestion, run: Path) -> ClaimResult:
        system = render("scoring/prompts/causes/system.j2")
        text = render("scoring/prompts/causes/question.j2", question=question)
        asked = [self._agent.identity, system, text, spec_of(ClaimVerdict).parameters]
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        path = run / FOLDER / key[:2] / f"{key}.json"
        try:
            entry = _StoredVerdict.model_validate_json(path.read_bytes())
        except (OSError, ValueError):
            if (verdict := self._verdict(system, text)) is None:
                return ClaimResult(None)
            fields = verdict.model_dump()
            entry = _StoredVerdict(format=1, model=self.name, claim=question.claim, **fields)
            with suppress(OSError):  # A run that cannot be written to is judged all the same.
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, f"{entry.model_dump_json()}\n".encode())
        quoted = (line for number, line in enumerate(question.lines, 1) if number in entry.lines)
        return ClaimResult(entry.stated, tuple(quoted) if entry.stated else (), by_model=True)

    def _verdict(self, system: str, text: str) -> ClaimVerdict | None:
        self.fault = self._fatal_fault
        if self._fatal_fault:
            return None
        try:
            if self._caller is None:
                self._agent.check()
                self._caller = ToolCaller(self._agent.model(0), lambda call: None)
            if verdict := self._caller.call_with_retry("planner", system, [text], ClaimVerdict):
                return verdict
            self.fault = "It gave two invalid replies in a row."
        except (ModelMisconfiguredError, ModelUnreachableError) as error:
            self.fault = self._fatal_fault = str(error)
        except ModelError as error:
            self.fault = str(error)
        return None


def build_judge(
    settings: Settings, model: str | None, base_url: str | None, api_key_env: str | None = None
) -> CauseJudge | None:
    """The judge for the flags of `report` and a run's `judge` settings. None without a model.

    The address and the key's name are never the run's, whose folder may be someone else's.
    """
    if model is None:
        if base_url is not None or api_key_env is not None:
            flag = "--api-key-env" if base_url is None else "--base-url"
            raise InputError(f"{flag} says where --judge-model is served; give that too")
        return None
    if not model.strip():
        raise InputError("--judge-model: needs the name of a model")
    flags = {"base_url": base_url, "api_key_env": api_key_env}
    own = load_settings(None, {"model": {key: text for key, text in flags.items() if text}}).model
    changes = {"name": model, **own.model_dump(include={"base_url", *TRANSPORT})}
    return CauseJudge(settings.judge.model_copy(update=changes))

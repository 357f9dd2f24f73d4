"""The `mem0` arm: the mem0ai library, which has a model extract facts and searches them."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib import import_module, metadata
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import Field

from sbench_ros.core.model import ModelMisconfiguredError, Part, Stamped
from sbench_ros.memory.arm import Cue, Experience
from sbench_ros.memory.embedder import DIMENSIONS, embed
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.lines_arm import one_line
from sbench_ros.memory.record import Record
from sbench_ros.memory.writer_arm import WriterArm, WriterOptions

_USER = {"user_id": "household"}
_MOST_FACTS = 1_000_000
_DATE = "2026-01-01"  # In place of today's, which would change every prompt from day to day.
_INSTRUCTIONS = (
    "The messages are the log of a household robot, which will get requests that nobody can "
    "foresee. Also keep what the robot did, whether it worked, and where things are."
)


class Mem0(WriterArm):
    """Adds the record's text to mem0. Shows what mem0 finds, and the request's own steps."""

    class Options(WriterOptions):
        k: int = Field(default=20, ge=1)
        instructions: str = _INSTRUCTIONS  # mem0's `custom_instructions`.

    needs_model = only_appends = True

    @classmethod
    def prepare(cls, options: Mapping[str, Any]) -> str:
        _library()
        embed([])
        # With either of the last two, it also searches by keywords and entities.
        used = (
            name
            for name in ("mem0ai", "spacy", "fastembed")
            if any(metadata.distributions(name=name))
        )
        return " ".join(f"{name} {metadata.version(name)}" for name in used)

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self._record, self._facts = Record(), list[Stamped]()
        server = {"openai_base_url": kit.base_url, "api_key": "unused"}
        store = {"path": str(kit.scratch / "vectors"), "on_disk": True}
        self._memory = _library().Memory.from_config(
            {
                "llm": {"provider": "openai", "config": server | {"model": "writer"}},
                "embedder": {"provider": "openai", "config": server},
                "vector_store": {
                    "provider": "qdrant",
                    "config": store | {"embedding_model_dims": DIMENSIONS},
                },
                "history_db_path": str(kit.scratch / "history.db"),
                "custom_instructions": self.kit.options["instructions"] or None,
            }
        )
        # Its own clients would follow OPENROUTER_API_KEY or a proxy, and retry a slow call.
        self._memory.llm.client = self._memory.embedding_model.client = _client(kit.base_url)

    def write_many(self, experiences: Sequence[Experience]) -> None:
        steps = [self._record.add(experience) for experience in experiences]
        if text := "\n".join(line for step in steps for line in step.lines):
            # Its own `timestamp=` is refused outside the hosted service.
            stamps = [step.stamp for step in steps]
            added = self._memory.add(text, **_USER, metadata={"stamps": stamps})["results"]
            self._facts += [_line(stamps, fact["memory"]) for fact in added]

    def recall(self, cue: Cue) -> Sequence[Part]:
        found = self._memory.search(cue.text, top_k=self.kit.options["k"], filters=_USER)["results"]
        own = (line for step in self._record.since(cue.asked_at) for line in step.lines)
        return [*_in_order(found), *own]

    def read(self) -> Sequence[Part]:
        return self._facts

    def save(self) -> Mapping[str, bytes]:
        return self._record.save()

    def load(self, files: Mapping[str, bytes]) -> None:
        self._record.load(files)
        self._facts = _in_order(self._memory.get_all(filters=_USER, top_k=_MOST_FACTS)["results"])

    def close(self) -> None:
        self._memory.vector_store.client.close()
        self._memory.llm.client.close()
        self._memory.close()


def _line(stamps: Sequence[int], fact: str) -> Stamped:
    return Stamped(f"[t={stamps[-1]}] {one_line(fact)}", *stamps)


def _in_order(hits: Sequence[Mapping[str, Any]]) -> list[Stamped]:
    lines = (_line(hit["metadata"]["stamps"], hit["memory"]) for hit in hits)
    return sorted(lines, key=lambda line: (line.stamps, line))


def _client(base_url: str) -> Any:
    openai = import_module("openai")
    direct = openai.DefaultHttpxClient(trust_env=False)
    options = {"timeout": None, "max_retries": 0, "http_client": direct}
    return openai.OpenAI(base_url=base_url, api_key="unused", **options)


@cache
def _library() -> Any:
    """Import mem0 so that it reports nothing, and leaves nothing in the user's home."""
    with TemporaryDirectory() as home:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": home}
        try:
            main: Any = import_module("mem0.memory.main")
        except ImportError as error:
            advice = "pip install 'sbench_ros[mem0]', or in a checkout, make mem0"
            raise ModelMisconfiguredError(f"mem0 needs its extra ({error}): {advice}") from None
    logging.getLogger("mem0").setLevel(logging.ERROR)  # It names its optional parts in every unit.
    prompt = main.generate_additive_extraction_prompt
    main.generate_additive_extraction_prompt = partial(prompt, current_date=_DATE)
    return main

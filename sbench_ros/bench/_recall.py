"""How long `retrieval` takes to recall over a long record, and how each writer's cost grows."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.bench.figure import BenchOptions, Figure, median_ms
from sbench_ros.core.model import ModelReply, ModelRequest
from sbench_ros.core.plugins import load_plugin
from sbench_ros.core.tokens import count_tokens
from sbench_ros.runner.perceived_contexts import PerceivedContext, feed, perceived_context

_STEPS = 10_000
_SHORT, _LONG = 100, 1000
_WRITING = ("notes", "notes-rewrite", "sectioned")


def measure(options: BenchOptions) -> Iterator[Figure]:
    context = perceived_context("restoring", 0, distractors=60)
    with closing(_memory("retrieval", _CountingModel(), context, _STEPS)) as memory:
        cues = cycle(replace(cue, asked_at=_STEPS + 1) for cue in context.cues)
        (ms,) = median_ms([lambda: partial(memory.recall, next(cues), ())], options.rounds)
    method = (
        f"BM25 over a generated context, repeated to {_STEPS:,} steps. Median of {options.rounds}."
    )
    yield Figure("recall", "ms", method, ms, limit=50)
    for arm in _WRITING:
        method = (
            f"The writer's tokens for {_LONG:,} steps of that context, over those for {_SHORT}."
        )
        yield Figure(f"growth-{arm}", "times", method, writer_growth(arm, context), limit=12)


def writer_growth(arm: str, context: PerceivedContext) -> float:
    """The ratio of an arm's writer tokens in a long context to those in a short one."""
    short, long = _CountingModel(), _CountingModel()
    _memory(arm, short, context, _SHORT).close()
    _memory(arm, long, context, _LONG).close()
    return long.tokens / short.tokens


class _CountingModel:
    """The reference agent's rules, or a stand-in for a library's own request."""

    def __init__(self) -> None:
        self.tokens, self._rules = 0.0, ReferenceAgent({}, 0).model(0)

    def complete(self, request: ModelRequest) -> ModelReply:
        reply = (self._rules if request.tools else SchemaFiller()).complete(request)
        self.tokens += count_tokens([request.system, *request.parts, str(reply.message)])
        return reply


def _memory(
    arm: str, model: _CountingModel, context: PerceivedContext, steps: int
) -> MemoryManager:
    caller = ToolCaller(model, lambda call: None)
    memory = MemoryManager(
        load_plugin("arms", arm),
        caller,
        SessionSettings(),
        lambda event: None,
        takes_images=False,
        rooms=context.rooms,
    )
    feed(memory, islice(cycle(context.events), steps))
    return memory

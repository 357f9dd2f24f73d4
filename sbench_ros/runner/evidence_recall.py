"""Evidence recall without a model or a graph: what arms show at each query's first decision."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError, ModelReply, ModelRequest, stamps_in
from sbench_ros.core.parallel import on_every_core
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.runner.perceived_contexts import feed, perceived
from sbench_ros.scoring.evidence_recall import RecallRow, was_recalled
from sbench_ros.world.settings import WorldSettings


class _NoModel:
    def complete(self, request: ModelRequest) -> ModelReply:
        raise ModelError(
            "it has a writer, and no model is asked here. Run it with --memory-budget, and see "
            "Evidence recall in the report"
        )


def measure_recall(
    graph: GraphConfig, suite: str, episodes: Sequence[ResolvedEpisode], budgets: Sequence[int]
) -> list[RecallRow]:
    """A row for each arm, budget and query that names its evidence. Raises `InputError`."""
    houses: dict[str, list[ResolvedEpisode]] = {}  # Twins share most texts, and so embeddings.
    for episode in episodes:
        houses.setdefault(episode.meta.house, []).append(episode)

    def measure(together: list[ResolvedEpisode]) -> list[RecallRow]:
        return [row for episode in together for row in _rows(graph, suite, episode, budgets)]

    return [row for rows in on_every_core(measure, [*houses.values()], suite) for row in rows]


def _rows(
    graph: GraphConfig, suite: str, episode: ResolvedEpisode, budgets: Sequence[int]
) -> Iterator[RecallRow]:
    context = perceived(episode, WorldSettings())
    asked = zip(episode.queries, context.cues, strict=True)
    labelled = [(query, cue) for query, cue in asked if query.evidence and query.evidence.stamps]
    for name in graph.settings.arm_names if labelled else ():
        arm, settings = graph.reasoner(privileged=False).for_arm(name)
        caller = ToolCaller(_NoModel(), lambda call: None)
        memory = MemoryManager(arm, caller, settings, None, takes_images=False, rooms=context.rooms)
        try:
            with closing(memory):
                feed(memory, context.events)
                shown = [
                    (query, budget, stamps_in(memory.recall(replace(cue, budget=budget), ())))
                    for query, cue in labelled
                    for budget in budgets
                ]
        except ModelError as error:
            raise InputError(f"{name}: {error}") from None
        for query, budget, stamps in shown:
            where = (episode.meta.house, episode.meta.episode, query.id, query.ability)
            yield RecallRow(suite, *where, name, budget, was_recalled(query, stamps))

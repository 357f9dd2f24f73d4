"""The `retrieval` arm: the steps of the record that best match the request."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sbench_ros.core.model import Part
from sbench_ros.core.tokens import count_tokens
from sbench_ros.memory.arm import Cue, Experience
from sbench_ros.memory.bm25 import Bm25Index
from sbench_ros.memory.embedder import DIMENSIONS, embed
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.record_arm import FrameOptions, RecordArm

_VECTORS = "vectors.f32"
_USUAL_K = 20
_FUSION_OFFSET = 60  # The usual constant of reciprocal rank fusion.


class Retrieval(RecordArm):
    """Shows the best steps in the order of time, and then the request's own steps so far."""

    class Options(FrameOptions):
        method: Literal["bm25", "dense", "hybrid"] = "bm25"
        k: int | None = Field(default=None, ge=1)  # By default 20, or as many as a budget allows.
        neighbours: int = Field(default=0, ge=0)  # Steps to show on each side of each.

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self._method = self.kit.options["method"]
        self._index, self._vectors = Bm25Index(), bytearray()

    @classmethod
    def prepare(cls, options: Mapping[str, Any]) -> None:
        if options["method"] != "bm25":
            embed([])

    def write(self, experience: Experience) -> None:
        text = self.record.add(experience).text
        self._index.add(text)
        if self._method != "bm25":
            self._vectors += self.kit.embed([text]).tobytes()

    def recall(self, cue: Cue) -> Sequence[Part]:
        steps, reach = self.record.steps, self.kit.options["neighbours"]
        past = len(steps) - len(self.record.since(cue.asked_at))
        shown = {n: self.record.parts(steps[n]) for n in range(past, len(steps))}
        left = (cue.budget or np.inf) - sum(map(count_tokens, shown.values()))
        k = self.kit.options["k"] or (None if cue.budget else _USUAL_K)
        for best in self._ranking(cue.text, past)[:k]:
            near = range(max(0, best - reach), min(past, best + reach + 1))
            more = {n: self.record.parts(steps[n]) for n in near if n not in shown}
            if (left := left - sum(map(count_tokens, more.values()))) < 0:
                break
            shown |= more
        return [part for number in sorted(shown) for part in shown[number]]

    def _ranking(self, query: str, count: int) -> NDArray[np.intp]:
        """The numbers of those of the first `count` steps that match, best first."""
        fused = np.zeros(count)
        for scores in self._scores(query):
            order = _best_first(scores[:count])
            fused[order] += 1 / (_FUSION_OFFSET + np.arange(1, len(order) + 1))
        return _best_first(fused)

    def _scores(self, query: str) -> Iterator[NDArray[np.floating]]:
        if self._method != "dense":
            yield self._index.scores(query)
        if self._method != "bm25":
            vectors = np.frombuffer(self._vectors, np.float32).reshape(-1, DIMENSIONS)
            yield 1 + np.einsum("ij,j->i", vectors, self.kit.embed([query])[0])

    def save(self) -> Mapping[str, bytes]:
        return self.record.save() | ({_VECTORS: bytes(self._vectors)} if self._vectors else {})

    def load(self, files: Mapping[str, bytes]) -> None:
        self.record.load(files)
        self._vectors = bytearray(files.get(_VECTORS, b""))
        for step in self.record.steps:
            self._index.add(step.text)


def _best_first(scores: NDArray[np.floating]) -> NDArray[np.intp]:
    """The indices of the scores above 0. Of equal ones, the latest comes first."""
    order = np.argsort(scores, kind="stable")[::-1]
    return order[scores[order] > 0]

"""The `files` arm: the record as text files, which the planner searches and reads by itself."""

from collections.abc import Sequence
from itertools import groupby

from pydantic import Field

from sbench_ros.core.model import Part, Stamped, stamps_in
from sbench_ros.core.perception import Observation
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import ArmOptions, Cue
from sbench_ros.memory.record_arm import RecordArm


class SearchFiles(Tool):
    """Find the lines of your log that have all of some words, in the order of time."""

    words: str = Field(description="Words or parts of words, in any case. Not a pattern.")
    page: int = Field(description="1 for the earliest matches, 2 for the next. -1 for the latest.")


class ReadFile(Tool):
    """Read one file of your log."""

    name: str = Field(description="Such as log-1.txt.")


class Files(RecordArm):
    """Shows which files there are, and the request's own steps so far."""

    class Options(ArmOptions):
        steps_a_file: int = Field(default=10, ge=1)
        lines_a_page: int = Field(default=30, ge=1)

    lookups = (SearchFiles, ReadFile)

    def recall(self, cue: Cue) -> Sequence[Part]:
        return [self._listing(), *(x for s in self.record.since(cue.asked_at) for x in s.lines)]

    def use(self, call: Tool, now: Observation) -> str:
        if isinstance(call, SearchFiles):
            return self._search(call.words.casefold().split(), call.page)
        assert isinstance(call, ReadFile)
        steps = (step for step in self.record.steps if self._file_of(step.stamp) == call.name)
        lines = [line for step in steps for line in step.lines]
        return _joined(lines) if lines else f"That file is empty or missing. {self._listing()}"

    def statements(self, text: str) -> Sequence[str]:
        return [line for line in text.split("\n") if line.startswith("[t=")]

    def _search(self, words: list[str], page: int) -> str:
        size = self.kit.options["lines_a_page"]
        found = [x for x in self.record.lines if all(word in x.casefold() for word in words)]
        pages = -(-len(found) // size)
        page = max(1, page if page > 0 else pages + 1 + page)
        head = f"Matching lines: {len(found)}. Page {page} of {pages}."
        by_file = groupby(
            found[(page - 1) * size : page * size], lambda x: self._file_of(x.stamps[0])
        )
        return _joined([head, *(x for name, lines in by_file for x in (f"{name}:", *lines))])

    def _file_of(self, stamp: int) -> str:
        return f"log-{(stamp - 1) // self.kit.options['steps_a_file'] + 1}.txt"

    def _listing(self) -> str:
        last = self.record.steps[-1].stamp if self.record.steps else 1
        return (
            f"All that you heard, did and saw from t=1 to t={last} is in the files log-1.txt to "
            f"{self._file_of(last)}, with {self.kit.options['steps_a_file']} times in each. "
            "Search and read them with your tools, which cost no skill."
        )


def _joined(lines: Sequence[str]) -> Stamped:
    return Stamped("\n".join(lines), *stamps_in(lines))

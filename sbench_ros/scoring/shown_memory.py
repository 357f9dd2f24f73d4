"""The memory that the planner was shown for each request, cut from its recorded prompts."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sbench_ros.core.dialogue import ModelCall
from sbench_ros.core.templates import quote
from sbench_ros.memory.arms.sectioned.entry import TITLES

_FRAME = {"", "(empty)", "(none)", "## MEMORY", *(f"## {title}" for title in TITLES.values())}
_NO_NEWS = re.compile(
    r"Written\.|Not applied: .*|No entry has any of those words\."
    r"|You (have seen nothing|know no place) of that name\."
)
_HIDDEN = re.compile(r"_\(\d+ lower-priority older memories hidden .*")
_RESULT = re.compile(r"^Result of your last call: (.*(?:\n(?:  .*|(?=\n  )))*)", re.MULTILINE)
_OPENRAL = re.compile(r"^## MEMORY\n(.*?)^(## (?:MISSION|REWARD|WORLD_STATE)\n.*)", re.S | re.M)
# Tools by their names without case and underscores, which OpenRAL spells otherwise.
_GRAPH = {"recallobject", "resolveplace"}
_SECTIONED = {*_GRAPH, "memorysearch", "memorywrite"}
_PLANNERS = {"executerskill", "wait", "done", "abort", "decomposemission", "emitprompt"}
_PLANNERS |= {"locateinview", "queryscene", "querytaskprogress"}


@dataclass(frozen=True)
class ShownMemory:
    """`lines` stood in the request's first prompt, or were looked up before its first skill."""

    lines: tuple[str, ...]
    later: tuple[str, ...] = ()  # Looked up after that.
    has_pictures: bool = False
    has_more: bool = False  # Some is hidden behind a tool, and nothing was looked up.
    has_graph: bool = False  # A tool on offer tells where things have been seen.


@dataclass(frozen=True)
class _RecordedPrompt:
    memory: tuple[str, ...]
    has_pictures: bool
    rest: str
    tools: frozenset[str]  # Those of the memory.
    reply: str


def shown_for(requests: Sequence[str], calls: Sequence[ModelCall]) -> list[ShownMemory]:
    """One for each request that the planner got, in order."""
    served: list[list[_RecordedPrompt]] = []
    for prompt in _prompts(calls):
        coming = requests[len(served)] if len(served) < len(requests) else None
        is_again = bool(served) and coming == requests[len(served) - 1]
        is_new = coming is not None and f"The user said: {quote(coming)}" in prompt.rest
        if not served or (is_new and not (is_again and "\nLast skill: " in prompt.rest)):
            served.append([])
        served[-1].append(prompt)
    return [_shown(prompts) for prompts in served]


def _shown(prompts: Sequence[_RecordedPrompt]) -> ShownMemory:
    first = prompts[0]
    lines = [line for line in first.memory if line.strip() not in _FRAME]
    hides = any(map(_HIDDEN.fullmatch, lines))
    shown = ShownMemory(
        tuple(line for line in lines if not _HIDDEN.fullmatch(line)),
        has_pictures=first.has_pictures,
        has_more=hides or bool(first.tools - _SECTIONED),
        has_graph=bool(first.tools & _GRAPH),
    )
    has_acted = False
    for asked, told in pairwise(prompts):
        used = {tool for tool in asked.tools if tool in asked.reply}
        if used and (result := _RESULT.search(told.rest)):
            found = [line.removeprefix("  ") for line in result[1].split("\n") if line.strip()]
            news = tuple(line for line in found if not _NO_NEWS.fullmatch(line))
            if has_acted:
                shown = replace(shown, later=shown.later + news)
            else:
                shown = replace(shown, lines=shown.lines + news)
            if used - _GRAPH - {"memorywrite"}:
                shown = replace(shown, has_more=False)
        has_acted |= "executerskill" in asked.reply and not used
    return shown


def _prompts(calls: Sequence[ModelCall]) -> Iterator[_RecordedPrompt]:
    """A prompt of another shape than our planners' is passed over."""
    for call in (call for call in calls if call.role == "planner"):
        try:
            request = json.loads(call.request_json)
            parts = request["parts"]
            texts = [part if isinstance(part, str) else str(part["caption"]) for part in parts]
            names = {_plain(tool["name"].partition("__")[0]) for tool in request["tools"]}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue
        turns = [i for i, text in enumerate(texts) if text.startswith("## Request\n")]
        if turns and texts[0].endswith("## Memory"):
            memory, rest = "\n".join(texts[1 : turns[-1]]), "\n".join(texts[turns[-1] :])
            has_pictures = any(not isinstance(part, str) for part in parts[1 : turns[-1]])
        elif found := _OPENRAL.search("\n".join(texts)):
            (memory, rest), has_pictures = found.groups(), False
        else:
            continue
        tools = frozenset(names - _PLANNERS)
        yield _RecordedPrompt(
            tuple(memory.split("\n")), has_pictures, rest, tools, _plain(call.reply_json)
        )


def _plain(text: str) -> str:
    return text.lower().replace("_", "")

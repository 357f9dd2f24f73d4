"""How the reference agent serves the planners that keep a plan or a ledger.

It still works out one skill at a time. The plan or the tasks say what it foresees, and it revises
them whenever its next skill is not the one that they lead to.
"""

import json
import re
from typing import Any

from sbench_ros.agent.baselines.reference._aims import aim_of
from sbench_ros.agent.baselines.reference._situation import Situation
from sbench_ros.agent.baselines.reference.habits import Habit
from sbench_ros.agent.baselines.reference.prompt_reader import ParsedPrompt
from sbench_ros.agent.planners.stepwise import Decision
from sbench_ros.agent.tools import ExecuteRskill
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.model import ModelRequest
from sbench_ros.core.tool import name_of

Call = tuple[str, dict[str, Any]]

_NEXT_STEP = re.compile(r'^\d+\. next: (".*")$', re.MULTILINE)
_ACTIVE_TASK = re.compile(r'^t[\d.]+ active: (".*")$', re.MULTILINE)


def fitted(
    decision: Decision, request: ModelRequest, prompt: ParsedPrompt, rng: str, habit: Habit
) -> Call:
    """The call that puts the decision into effect under the request's planner."""
    name, arguments = name_of(type(decision)), decision.model_dump()
    offered = {tool.name for tool in request.tools}
    headings = set(request.text.split("\n"))
    if not isinstance(decision, ExecuteRskill) or not headings & {"## Plan", "## Mission"}:
        return name, arguments
    now, skill = Situation(prompt, rng), decision.command
    may_revise = "DecomposeMission" in offered
    if "## Plan" in headings:
        if may_revise and _quoted(_NEXT_STEP, request.text) != str(skill):
            return "DecomposeMission", {"subtasks": _steps(skill, now, habit)}
        return name, arguments

    active, finished = _quoted(_ACTIVE_TASK, request.text), _finished_by(skill, now, habit)
    if active and "ExecuteRskill" not in offered:
        return ("EmitPrompt", {"text": "I cannot do this."}) if may_revise else ("Abort", {})
    if may_revise and (not active or (finished and finished["text"] != active)):
        ref = finished["object_ref"] if finished else None
        later = [task for task in _tasks(now, habit) if task["object_ref"] != ref]
        looking = _task(skill.target, f"Get to {skill.target}.")
        subtasks = [finished, *later] if finished else later or [looking]
        return "DecomposeMission", {"subtasks": subtasks}
    if not active:
        return "Abort", {}
    is_last = active in (finished and finished["text"], f"Get to {skill.target}.")
    return name, arguments | {"finishes_task": is_last}


def _quoted(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return str(json.loads(found[1])) if found else ""


def _steps(skill: Skill, now: Situation, habit: Habit) -> list[str]:
    """A plan that starts with this skill. A pick is followed by the drive and the place."""
    steps = [skill]
    if skill.name == "pick" and now.request.intent != "hold":
        place = next((p for t, p in aim_of(now, habit).moves if t.id == skill.target), None)
        if place and (room := now.room_of(place)):
            known = (p.id for p in now.furniture.values() if p.room == room and place.fits(p))
            steps += [Skill("navigate", room), Skill("place", next(known, place.kind))]
    return [str(step) for step in steps]


def _task(thing: str, text: str) -> dict[str, str]:
    return {"object_ref": thing, "text": text}


def _put(thing: str, kind: str) -> dict[str, str]:
    return _task(thing, f"Put {thing} at the {kind}.")


def _tasks(now: Situation, habit: Habit) -> list[dict[str, str]]:
    if now.request.intent == "hold":
        return []
    aim = aim_of(now, habit)
    due = [_put(t.id, place.kind) for t, place in aim.moves if place and not place.holds(t)]
    return due[: 1 if aim.is_single else 40]


def _finished_by(skill: Skill, now: Situation, habit: Habit) -> dict[str, str] | None:
    """The task that this skill would complete, unless it only prepares for one."""
    kinds = {piece.id: piece.kind for piece in now.here.furniture}
    held = next((thing.id for thing in now.here.objects if thing.is_held), "")
    if skill.name == "pick_and_place":
        return _put(skill.target, kinds[skill.destination])
    if skill.name == "place" and held:
        return _put(held, kinds[skill.target])
    if now.request.intent == "hold":
        return _task(skill.target, f"Hold {skill.target}.") if skill.name == "pick" else None
    if skill.name in ("open", "close") and not _tasks(now, habit) and aim_of(now, habit).doors:
        return _task(skill.target, f"{skill.name.title()} {skill.target}.")
    return None

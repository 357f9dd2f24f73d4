"""Agents that fail in one way each, as replies of a chat server.

They keep their notes in words of their own, and turn them back for the reference agent's planner.
"""

import json
import re
from dataclasses import replace

from sbench_ros.agent.baselines.reference._planning import plan
from sbench_ros.agent.baselines.reference._situation import Situation
from sbench_ros.agent.baselines.reference._writing import new_notes
from sbench_ros.agent.baselines.reference.habits import home_of, routine_of, unwelcome_at
from sbench_ros.agent.baselines.reference.language import group_of
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedView, read_prompt
from support.chat_server import call, text_of

_THING = r"(?P<thing>[^(]+) \((?P<id>o\w+)\)"
_PLACE = r"(?P<place>(?:on|in) the [^(]+?(?: \(r\w+\))?) in the (?P<room>.+)"
_THEIRS = re.compile(rf"I (?P<verb>saw|put|picked up|dropped) the {_THING} {_PLACE}\.")
_OURS = re.compile(
    r"(?P<room>[^:\]]+): robot has (?P<verb>\w+) (?P<thing>[^\[]+) \[(?P<id>o\w+)\], (?P<place>.+)$"
)
_VERBS = {"saw": "spotted", "put": "placed", "picked up": "taken", "dropped": "dropped"}
_BACK = {ours: theirs for theirs, ours in _VERBS.items()}


def never_writes(body):
    return call("MemoryWrite", notes=[]) if _is_writer(body) else _decide(text_of(body))


def ignores_its_notes(body):
    """It notes facts and rules, and plans as if it had none."""
    text = text_of(body)
    if _is_writer(body):
        notes = _notes(text)
        return call("MemoryWrite", notes=[*map(_reworded, notes), *_rules(text, notes)])
    return _decide("\n".join(line for line in text.split("\n") if not line.startswith("[t=")))


def follows_the_old_place(body):
    """It notes every move, and then believes the note before the last. It tries one room."""
    text = text_of(body)
    if _is_writer(body):
        return call("MemoryWrite", notes=[*map(_reworded, _notes(text))])
    lines = _restored(text).split("\n")
    here = read_prompt(text).views[-1]
    if "Last skill: navigate" in text:
        return call("Abort", reason="It is not here.")
    facts = [(i, _THEIRS.search(line)) for i, line in enumerate(lines) if line.startswith("[t=")]
    for thing in {fact["id"] for _, fact in facts if fact} - {seen.id for seen in here.objects}:
        rests = [(i, f) for i, f in facts if f and f["id"] == thing and f["verb"] in ("saw", "put")]
        older = [i for i, fact in rests if fact["room"] not in (rests[-1][1]["room"], here.room)]
        for i, fact in facts if older else ():
            if fact and fact["id"] == thing and i > older[-1]:
                lines[i] = ""
    return _decide("\n".join(lines))


def _is_writer(body):
    return "Abort" not in {tool["function"]["name"] for tool in body["tools"]}


def _decide(text):
    decision = plan(read_prompt(text), "0:0", home_of)
    return call(type(decision).__name__, **decision.model_dump())


def _notes(text):
    return new_notes(read_prompt(_restored(text)))


def _reworded(note):
    if found := _THEIRS.fullmatch(note):
        thing = f"{found['thing']} [{found['id']}]"
        return f"{found['room']}: robot has {_VERBS[found['verb']]} {thing}, {found['place']}"
    return note.replace("The user said: ", "Owner told me -> ")


def _restored(text):
    def back(line):
        stamp, _, note = line.partition("] ")
        if line.startswith("[t=") and (found := _OURS.match(note)):
            thing = f"the {found['thing']} ({found['id']})"
            where = f"{found['place']} in the {found['room']}"
            return f"{stamp}] I {_BACK[found['verb']]} {thing} {where}."
        return line.replace("Owner told me -> ", "The user said: ")

    return "\n".join(map(back, text.split("\n")))


def _rules(text, notes):
    """What its notes suggest, where that differs from the last that it wrote."""
    prompt = read_prompt(_restored(text))
    for note in notes:
        prompt.memory.recall(note)
    now = Situation(replace(prompt, words=["."], views=[ParsedView()]), "")
    rules = {
        f"never on the {kind}": "" for kind in sorted(unwelcome_at(prompt.memory, now.understand))
    }
    for fact in {group_of(fact.kind): fact for fact in prompt.memory.facts}.values():
        if home := home_of(ObjectFact("", "", fact.kind), prompt.memory, now.understand):
            rules[f"{_group(group_of(fact.kind))} ->"] = f" {home.kind}"
    if routine := routine_of(prompt.memory, now.understand):
        rules["first "] = ", then ".join(f"{_group(group)} to {goal}" for group, _, goal in routine)
    written = dict.fromkeys(rules)
    for line in re.findall(r'"rule_stmt": "(.*)"', text):
        written |= {start: line.removeprefix(start) for start in rules if line.startswith(start)}
    return [json.dumps({"rule_stmt": k + v}) for k, v in rules.items() if written[k] != v]


def _group(name):
    return "kitchen utensils" if name == "utensils" else name

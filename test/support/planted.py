"""Plants one fault in an agent that otherwise succeeds, and finds what cause each failure gets.

It runs the real session, arms and scorer in the symbolic world, with the reference agent's rules
as the model. The right cause comes from the fault and from what the planner believed, never from
the scorer.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, replace

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.baselines.reference.prompt_reader import read_prompt
from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.memory_manager import HEADER, SUPPLIED
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import Answer, MemoryFile, Outcome, Prompt
from sbench_ros.episodes.generator import generate_house
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory.arms.notes import Notes
from sbench_ros.protocol.episode_loop import ask_query, play_context
from sbench_ros.protocol.symbolic_unit import SymbolicUnit, run_at_once
from sbench_ros.replay.supplied_evidence import evidence_lines
from sbench_ros.scoring.diagnosis import SecondTry
from sbench_ros.scoring.row import Row, report_context, score
from sbench_ros.scoring.trace import Trace
from sbench_ros.scoring.trace_builder import add_message
from sbench_ros.world.settings import WorldSettings

FAULTS = ("drops", "ignores", "stale")

_STAMP = re.compile(r"\[t=(\d+)\] ")
_FACT = re.compile(
    r"I (?P<verb>[a-z ]+?) the (?P<thing>[^(]+) \(o\w+\) (?P<on>on|in) the (?P<under>[^(]+?)"
    r"(?: \(r\w+\))? in the (?P<room>.+)\."
)
_VERBS = {"saw": "noticed", "put": "set down", "picked up": "lifted", "dropped": "let fall"}


def _reworded(line):
    """A note in other words, without its stamp or any id."""
    note = _STAMP.sub("", line)
    if fact := _FACT.fullmatch(note):
        verb = _VERBS.get(fact["verb"], fact["verb"])
        return (
            f"Over in the {fact['room']}, {verb} a {fact['thing']} ({fact['on']} {fact['under']})"
        )
    note = re.sub(r" \(r\w+\)", "", note).replace("I saw the", "There stands a")
    return note.replace("The user said:", "My owner remarked")


class Diary(Notes):
    """A plug-in with free text of its own: numbered entries, which it only appends to."""

    def read(self):
        return [f"Entry {n} ~ {_reworded(line)}" for n, line in enumerate(self.lines, 1)]


class Story(Notes):
    """A plug-in that rewrites one paragraph at each step, so no line keeps its time."""

    only_appends = False

    def read(self):
        return [". ".join(map(_reworded, self.lines))] if self.lines else []


@dataclass(frozen=True)
class Failure:
    row: Row
    right: str
    by_text: str
    in_the_end: str  # After a second try, if the text did not decide.


class _Agent(SymbolicUnit):
    """One unit. Its model understands its arm's own words, and orders notes by their time."""

    def __init__(self, unit, world, arm, *, drops=lambda stamp: False, ignores=False):
        world.apply(unit.start)
        super().__init__(
            SymbolicRobot(world, WorldSettings()), unit.query.budget if unit.query else 0
        )
        self.trace, self.believed, self._since = Trace(), None, 0
        self._rules, self._ignores, self._perceived = ReferenceAgent({}, 0).model(0), ignores, 0
        agent, layout = self, unit.scene_spec.layout

        class Planted(arm):
            def __init__(self, kit):
                super().__init__(kit)
                agent._arm = self

            def write_many(self, experiences):
                if not drops(experiences[0].stamp):
                    super().write_many(experiences)

        house = HouseInfo(tuple(layout.room_named), tuple(layout.receptacle_kinds))
        self.session = AgentSession(
            Planted, self, house, SessionSettings(), takes_images=False, report=self._note
        )

    def _note(self, message):
        add_message(self.trace, message)

    def complete(self, request):
        if request.role == "planner":
            house, *parts = request.parts
            shown = self.session._shown
            parts = parts[len(shown) :]
            notes = getattr(self._arm, "lines", None) or list(shown)
            notes = [*notes, *(part for part in parts if _STAMP.match(part))]
            notes.sort(key=lambda note: int(found[1]) if (found := _STAMP.match(note)) else 0)
            if self._ignores:  # It attends only to what has happened since the request.
                notes = [n for n in notes if (t := _STAMP.match(n)) and int(t[1]) >= self._since]
            rest = [part for part in parts if not _STAMP.match(part)]
            request = replace(request, parts=(house, *notes, *rest))
            self.believed = self.believed or read_prompt(request.text).memory.latest
        return self._rules.complete(request)

    def answer(self, prompt):
        self._perceive()
        self._note(prompt)
        self.session.hear(prompt)
        if prompt.is_request:
            self._since = json.loads(self.session.save()[-1].data)["next_stamp"]
        answer = None if prompt.is_request else Answer(Outcome.REMEMBERED)
        while answer is None:
            turn = self.session.tick("request")
            answer = turn.answer
            if turn.skill and (refusal := self.try_skill(turn.skill)) is not None:
                self._perceive()
                self.session.end_skill(turn.skill, refusal)
            elif not (answer or turn.follow_up):
                answer = Answer(Outcome.STOPPED)
        self._note(answer)
        return answer.outcome

    def _perceive(self):
        new, self._perceived = self.robot.seen[self._perceived :], len(self.robot.seen)
        self.session.perceive([seen for seen, _ in new], [entry for _, entry in new])
        for seen, _ in new:
            self._note(seen)
        self.trace.states, self.trace.skills = self.robot.states, self.robot.records

    def write_old_sightings(self):
        """Have the writer note, as news, the last place but one of each thing that has moved."""
        last, old = {}, {}
        for seen, _ in self.robot.seen:
            for item in (item for item in seen.inventory if item.support):
                if item.id in last and last[item.id][1].support != item.support:
                    old[item.id] = last[item.id]
                last[item.id] = seen, item
        self.session.perceive([replace(seen, inventory=(item,)) for seen, item in old.values()], [])
        self.session.hear(Prompt(len(self.robot.seen)))


class PlantedEpisode:
    """An episode with one arm and one fault, or none."""

    def __init__(self, episode, arm, fault=""):
        self._episode, self._arm, self._fault, self._contexts = episode, arm, fault, {}
        about = {
            "arm": "planted",
            "repeat": 0,
            "perception": "detector",
            "privileged": arm.privileged,
        }
        self._unit = Unit(meta=episode.meta, scene_spec=episode.scene_spec, **about)

    def _context(self, query):
        dropped = query.evidence.stamps if self._fault == "drops" else ()
        if dropped not in self._contexts:
            unit = self._unit.model_copy(update={"context": self._episode.context})
            world = SymbolicWorld(unit.scene_spec.layout)
            agent = _Agent(unit, world, self._arm, drops=dropped.__contains__)
            run_at_once(play_context(unit.context, agent))
            if self._fault == "stale":
                agent.write_old_sightings()
            self._contexts[dropped] = agent, report_context(unit, agent.trace)
        return self._contexts[dropped]

    def ask(self, query, *, supplied=False):
        """The query's row, and where the planner at first believed each object to be."""
        context, report = self._context(query)
        unit = self._unit.model_copy(update={"query": query, "context_report": report})
        memory = {file.name: file.data for file in context.session.save()}
        if supplied:
            log = [entry for _, entry in context.robot.seen]
            lines = {SUPPLIED: evidence_lines(query, context.prompts, log)}
            memory[HEADER] = json.dumps(json.loads(memory[HEADER]) | lines).encode()
        # Where the evidence comes in the query's own earlier requests, they are dropped.
        is_dropping = self._fault == "drops" and not query.evidence.stamps
        agent = _Agent(
            unit,
            context.robot.world.fork(),
            self._arm,
            drops=lambda stamp: is_dropping,
            ignores=self._fault == "ignores",
        )
        agent.session.load([MemoryFile(*file) for file in memory.items()])
        run_at_once(ask_query(query, agent))
        return score(unit, agent.trace), agent

    def failures(self):
        for query in self._episode.queries:
            row, agent = self.ask(query)
            if not row.success:
                found = row.diagnosis
                if not found.cause:
                    second = self.ask(query, supplied=True)[0]
                    found = SecondTry(**second.model_dump()).settle(found)
                yield Failure(row, self._right(query, agent), row.diagnosis.label, found.label)

    def _right(self, query, agent):
        if self._fault != "drops":
            return {"ignores": "read"}.get(self._fault, self._fault)
        # To drop the news of a move leaves an older entry, and to follow that is `stale`.
        start = agent.trace.states[0]
        drives = [r.skill.target for r in agent.trace.skills if r.skill.name == "navigate"]
        item = start.object_named.get(query.expect.held)
        belief = item and agent.believed.get(item.id)
        return "stale" if belief and [belief.room] == drives[:1] != [item.room] else "write"


def episodes(houses, seed, *, distractors=4, sides=None):
    """Fresh episodes of every family. `sides` keeps only those twins, such as "a"."""
    made = (
        e.episode for n in range(houses) for _, e in generate_house("all", n, seed, distractors)
    )
    return [e for e in made if not sides or e.meta.episode[-1] in sides]


def tally(failures):
    """How many there are, and how many get the right cause, a wrong one, or none, at each stage."""
    found = Counter(all=len(failures))
    for failure in failures:
        for stage in ("by_text", "in_the_end"):
            cause = getattr(failure, stage)
            verdict = (
                "right" if cause == failure.right else cause if cause == "undecided" else "wrong"
            )
            found[f"{stage} {verdict}"] += 1
    return found

"""The gate and a real mind, with a scripted model and a graph that the test plays."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.planners.stepwise import StepwisePlanner
from sbench_ros.agent.runtime.checkpoint import CheckpointError, CheckpointFile, UnitAssignment
from sbench_ros.agent.runtime.event_loop import EventLoop
from sbench_ros.agent.runtime.graph_interface import GoalResult
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import Answer, Event, Prompt, Skill, Tick
from sbench_ros.core.model import ModelError, ModelReply
from sbench_ros.core.perception import Observation, Pose
from sbench_ros.core.plugins import load_plugin
from support.chat_server import call

SAMPLE = Path(__file__).parents[1] / "samples" / "reasoner-1"
ASSIGNMENT = UnitAssignment(2, "notes", 0, HouseInfo(("hall",), ("desk",)))
PROMPT = Prompt(1, is_request=True, text="Tidy up.", budget=999)
PROSE = {"content": "Gladly!"}
SAFETY = Event("safety", "A child is in the way.")


def seen(index, step=0):
    return Observation(step, index, False, "hall", (), Pose(), False, ())


class Rig:
    """The driver's port, its skills and its model. `during` holds what happens in each call."""

    def __init__(self, replies=(), *, realtime=False, folder=None, planner=None, glimpses=False):
        self.skills, self.replies, self.during = self, list(replies), []
        self.told, self.asked, self.goals, self.beats, self.order = [], [], [], [], []
        self.running, self.is_canceled, self.index, self.time = None, False, 1, 0.0
        self.file = CheckpointFile(folder) if folder else None
        self.options = {"glimpses": glimpses, "keep": self.file.write if folder else None}
        self.options["now"] = (lambda: self.time) if realtime else None
        self.planner, self.otherwise = planner, lambda: call("Wait")
        self.event_loop = self.new_driver()
        self.event_loop.inbox.observe(seen(1))
        self.event_loop.prompt(PROMPT)

    def new_driver(self):
        session = AgentSession(
            load_plugin("arms", "notes"),
            self,
            ASSIGNMENT.house,
            SessionSettings(),
            takes_images=False,
            report=lambda report: None,
            planner=self.planner,
        )
        return EventLoop(ASSIGNMENT, session, self, Inbox(privileged=False), **self.options)

    def complete(self, request):
        for happen in self.during.pop(0) if self.during else ():
            happen()
        if request.role == "writer":
            return ModelReply(call("MemoryWrite", notes=[f"note {self.index}"]))
        self.asked.append(request.text)
        return ModelReply(self.replies.pop(0) if self.replies else self.otherwise())

    def tell(self, news):
        self.told.append(news)
        self.order.append(getattr(news, "trigger", "answer"))

    async def run_in_thread(self, work):
        return work()

    def start(self, goal):
        assert self.running in (None, goal.id)
        if not self.running and self.goals and goal.id == self.goals[-1].id:
            self.event_loop.end_skill(GoalResult(self.index, canceled=self.is_canceled))
        else:
            self.goals.append(goal)
            self.running, self.is_canceled = goal.id, False

    def cancel(self):
        self.is_canceled = True

    async def settled(self):
        self.order += ["canceled"] * bool(self.running and self.is_canceled)

    def work(self):
        """Deferred ticks too."""
        while True:
            with pytest.raises(StopIteration) as stop:
                self.event_loop.work().send(None)
            if stop.value.value is None:
                return self
            self.time += stop.value.value + 1e-6

    def beat(self):
        self.beats.append(76 * (len(self.beats) + 1))
        self.event_loop.beat(self.beats[-1])

    def end(self):
        if self.running:
            self.running, self.index = None, self.index + 1
            self.event_loop.end_skill(GoalResult(self.index, canceled=self.is_canceled))
            self.event_loop.inbox.observe(seen(self.index))

    def restart(self):
        checkpoint, self.event_loop = self.file.read(), self.new_driver()
        self.event_loop.session.restore(checkpoint.session)
        self.event_loop.resume(checkpoint, PROMPT)
        for index in range(1, self.index + 1):
            self.event_loop.inbox.observe(seen(index))
        self.event_loop.prompt(PROMPT)

    @property
    def ticks(self):
        return [news for news in self.told if isinstance(news, Tick)]


SOURCES = st.sampled_from(["safety", "skill", "critic", "user", "beat", "end"])
MOVES = st.lists(st.tuples(SOURCES, st.lists(SOURCES, max_size=3)), max_size=10)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(MOVES, st.lists(st.booleans(), max_size=8), st.booleans())
def test_any_order_of_events_gives_one_call_a_tick_and_loses_no_safety_event(moves, slips, real):
    both = {"tool_calls": call("Wait")["tool_calls"] * 2}
    backend = Rig(realtime=real)
    slipping = iter(slips)

    def reply():
        """Never two invalid ones in a row, which would end the request."""
        last = next((t.outcome for t in reversed(backend.ticks) if t.outcome != "suppressed"), "")
        return PROSE if next(slipping, False) and last != "invalid" else both

    backend.otherwise = reply
    warnings = []

    def happen(source):
        if source == "end":
            backend.end()
        elif source == "beat" and (real or backend.running):
            backend.beat()
        elif source != "beat":
            text = f"<{source} {len(warnings)}>"
            warnings.extend([text] * (source == "safety"))
            backend.event_loop.post(Event(source, text))
            assert backend.is_canceled or not (source == "safety" and backend.running)

    for source, meanwhile in moves:
        backend.during.append([lambda s=s: happen(s) for s in meanwhile])
        happen(source)
        backend.work()
    backend.during.clear()
    for source in ("end", "beat") * 3:
        happen(source)
        backend.work()

    decided = [t for t in backend.ticks if t.outcome != "suppressed" or t.reason == "preempted"]
    assert len(decided) == len(backend.asked)
    assert len(backend.goals) == sum(tick.outcome == "called" for tick in backend.ticks)
    assert (
        sorted(tick.step for tick in backend.ticks if tick.trigger == "heartbeat") == backend.beats
    )
    acted_on = [a for a, t in zip(backend.asked, decided, strict=True) if t.outcome == "called"]
    assert [sum(text in a for a in acted_on) for text in warnings] == [1] * len(warnings)


def test_without_outside_events_the_ticks_are_those_of_the_planner():
    backend = Rig([PROSE, call("Wait"), call("Done")]).work()
    backend.beat()
    backend.work().end()
    backend.work().beat()
    assert [(t.trigger, t.outcome) for t in backend.ticks] == [
        ("request", "invalid"),
        ("invalid_reply", "called"),
        ("heartbeat", "suppressed"),
        ("skill_ended", "called"),
        ("heartbeat", "suppressed"),
    ]
    assert (backend.told[-2], len(backend.asked)) == (Answer("done"), 3)


def test_a_preempted_call_is_not_run_and_the_next_prompt_has_the_event():
    backend = Rig([call("Done"), call("Wait")])
    backend.during = [[lambda: backend.event_loop.post(SAFETY)]]
    assert [(t.trigger, t.reason) for t in backend.work().told] == [
        ("request", "preempted"),
        ("request", ""),
    ]
    assert [SAFETY.text in text for text in backend.asked] == [False, True]
    assert (backend.goals[0].skill, backend.is_canceled) == (Skill("wait"), False)


def test_many_safety_events_during_one_skill_all_reach_the_planner():
    backend, warnings = Rig().work(), [f"<{number}>" for number in range(20)]
    for text in warnings:
        backend.event_loop.post(Event("safety", text))
        backend.work()
    backend.end()
    assert [text for text in warnings if text not in backend.work().asked[-1]] == []


class Impatient(StepwisePlanner):
    beats = 0

    def watch(self, views):
        self.beats += 1
        if self.beats > 1:
            raise ModelError("no judge")
        return f"stalled at {views[-1].step}" if views else ""


def test_a_heartbeat_waits_for_its_glimpse_and_its_tick_for_the_cancel():
    backend = Rig(planner=Impatient, glimpses=True).work()
    backend.beat()
    assert backend.work().order == ["request"]
    backend.event_loop.inbox.glance(seen(1, step=76))
    assert backend.work().order == ["request", "canceled", "heartbeat"]
    assert backend.ticks[-1].reason == "stalled at 76"


def test_a_fault_of_the_executor_outranks_the_agents_giving_up():
    backend, fault = Rig().work(), Answer("error", "the executor failed")
    backend.event_loop._progress.answer = Answer("abort")
    backend.event_loop.end_skill(GoalResult(answer=fault))
    assert backend.work().told[-1] == fault


def test_an_error_during_a_skill_is_answered_once_the_skill_has_stopped():
    backend = Rig(planner=Impatient).work()
    for _ in range(3):
        backend.beat()
        backend.work()
    assert ([tick.step for tick in backend.told[1:]], backend.is_canceled) == (backend.beats, True)
    backend.end()
    assert backend.work().told[-1] == Answer("error", "no judge")


class KilledError(Exception):
    pass


def die():
    raise KilledError


@pytest.mark.parametrize("calls_before", range(5))
def test_killed_in_any_model_call_it_ends_as_if_it_had_not_been(tmp_path, calls_before):
    def play(backend):
        while not isinstance(backend.told[-1] if backend.told else None, Answer):
            try:
                backend.end()
                backend.work()
            except KilledError:
                backend.restart()
        return backend.asked, backend.told, len(backend.goals), backend.event_loop.session.save()

    replies = [call("Wait"), call("ExecuteRskill", skill="pick", target="pen"), call("Done")]
    killed = Rig(replies, folder=tmp_path / "state")
    killed.during = [*[[]] * calls_before, [die]]
    assert play(killed) == play(Rig(replies))
    assert not killed.during


def test_a_cancel_and_its_event_outlive_the_reasoner(tmp_path):
    backend = Rig(folder=tmp_path / "state").work()
    backend.event_loop.post(SAFETY)
    backend.work().restart()
    assert (backend.goals[1].id, backend.is_canceled) == (backend.goals[0].id, True)
    backend.end()
    assert SAFETY.text in backend.work().asked[-1]


def test_a_snapshot_of_format_1_loads():
    backend = Rig([call("Done")])
    checkpoint = CheckpointFile(SAMPLE).read()
    backend.event_loop.session.restore(checkpoint.session)
    backend.event_loop.resume(checkpoint, PROMPT)
    backend.index = checkpoint.perceived
    backend.end()
    assert backend.work().told[-1] == Answer("done")
    assert "note 2" in backend.asked[0]


def test_a_snapshot_is_written_with_the_names_of_format_1(tmp_path):
    files = Rig(folder=tmp_path / "state").work().file, CheckpointFile(SAMPLE)
    new, old = (json.loads(file.path.read_text())["state"] for file in files)
    assert list(new) == list(old)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "damaged"),
        (lambda text: text[:-20], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace("Tidy up", "Tidy op"), "checksum"),
        (lambda text: json.dumps(json.loads(text) | {"format": 2}), "format 1, not 2"),
    ],
)
def test_a_damaged_snapshot_is_an_error(tmp_path, damage, cause):
    file = Rig(folder=tmp_path / "state").work().file
    file.path.write_text(damage(file.path.read_text()))
    with pytest.raises(CheckpointError, match=cause):
        file.read()

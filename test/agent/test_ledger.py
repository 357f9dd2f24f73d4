import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.core.dialogue import Event, Skill, Speech, TaskVerdict
from sbench_ros.core.model import ModelError, Picture
from sbench_ros.core.perception import Item
from support.chat_server import call
from support.minds import DESK, MUG, Driver, skill, view

LAST = skill(finishes_task=True)
FRIDGE = Item("r00000c", "fridge", "silver", True)
KEY = Item("o00000d", "car key", "black", False)


def split(*names, target=""):
    subtasks = [{"object_ref": name, "text": f"Move the {name}"} for name in names]
    return call("DecomposeMission", subtasks=subtasks, target_task_id=target)


def tasks(event_loop):
    stored = event_loop.session.snapshot()["planner"]["mission"]["tasks"]
    return {task["id"]: task["status"] for task in stored}


def reported(event_loop, kind):
    return [report for report in event_loop.reports if isinstance(report, kind)]


def fail_for_good(event_loop):
    for patience in (1, 2, 3):
        assert event_loop.tick(skill(finishes_task=True, patience_s=patience)).skill
        event_loop.end(0.0)


@pytest.mark.parametrize(
    ("judged", "tier", "status"),
    [
        ([0.8], "accept", "done"),
        ([0.79, True], "ask", "done"),
        ([0.5, False], "ask", "active"),
        ([0.49], "retry", "active"),
    ],
)
def test_a_verdict_has_three_tiers(judged, tier, status):
    event_loop = Driver("ledger")
    event_loop.tick(split("mug", "cup"))
    event_loop.tick(LAST)
    event_loop.end(*judged)
    assert tasks(event_loop) == {"t1": status, "t2": "active" if status == "done" else "pending"}
    (verdict,) = reported(event_loop, TaskVerdict)
    assert (verdict.tier, verdict.complete, verdict.task) == (tier, status == "done", "t1")


def test_the_judge_sees_frames_from_before_and_after_and_the_planner_sees_none():
    event_loop = Driver("ledger", judge_images=True)
    event_loop.tick(LAST)
    event_loop.end(1.0, seen=view(room="den"))
    assert [p.jpeg[2:] for p in event_loop.requests[-1].parts if isinstance(p, Picture)] == [
        b"hall",
        b"den",
    ]
    assert all(isinstance(part, str) for part in event_loop.next_prompt().parts)


def test_a_judge_that_gives_no_valid_reply_completes_nothing():
    event_loop = Driver("ledger")
    event_loop.tick(LAST)
    event_loop.replies["judge"] += [
        {"content": "Yes, no doubt"},
        call("ReportProgress", progress=7),
    ]
    event_loop.end()
    assert tasks(event_loop) == {"t1": "active"}


def test_a_reward_model_stands_in_for_the_judge_and_is_checked():
    class Reward:
        value = 0.9

        def progress(self, task, views):
            return self.value

    event_loop = Driver("ledger", reward=(reward := Reward()))
    event_loop.tick(split("mug", "cup"))
    event_loop.tick(LAST)
    event_loop.end()
    assert tasks(event_loop)["t1"] == "done"
    reward.value = float("nan")
    event_loop.tick(LAST)
    with pytest.raises(ModelError, match="gave nan"):
        event_loop.end()
    assert tasks(event_loop)["t2"] == "verifying"


@pytest.mark.parametrize(
    ("name", "log", "status"),
    [
        ("pick", "I picked up the mug.", "done"),
        ("pick", "I failed to grasp the mug.", "active"),
        ("open", "I closed the drawer.", "active"),
    ],
)
def test_the_oracle_mode_asks_no_judge(name, log, status):
    event_loop = Driver("ledger", done_mode="oracle")
    event_loop.tick(skill(name, finishes_task=True))
    event_loop.end(log=[log])
    assert tasks(event_loop) == {"t1": status}


def test_the_ladder_is_climbed_rung_by_rung():
    event_loop = Driver("ledger")
    event_loop.tick(split("mug", "cup"))
    event_loop.tick(LAST)
    event_loop.end(0.0)
    assert "Attempts used: 1 of 3. It failed. Try it again." in event_loop.next_prompt().text
    assert event_loop.tick(LAST).skill
    event_loop.end(0.0)
    assert "Change the target" in event_loop.next_prompt().text
    assert not event_loop.tick(LAST).skill
    assert "Use another skill" in event_loop.next_prompt().text
    assert not event_loop.tick(skill(target="o00000f")).skill
    assert "ExecuteRskill" not in event_loop.offered()
    event_loop.tick(call("EmitPrompt", text="Help"))
    assert tasks(event_loop) == {"t1": "abandoned", "t2": "active"}


def test_a_refused_call_is_not_retried_until_another_skill_has_run():
    event_loop = Driver("ledger")
    event_loop.tick(LAST)
    event_loop.end(refusal="Not here.")
    assert "Change the target" in event_loop.next_prompt().text
    event_loop.tick(skill("navigate", "den"))
    event_loop.end()
    assert event_loop.tick(LAST).skill


def test_a_task_is_split_twice_at_most_and_then_handed_off_without_a_model_call():
    event_loop = Driver("ledger")
    for name in ("mug", "cup"):
        fail_for_good(event_loop)
        assert "Split it" in event_loop.next_prompt().text
        event_loop.tick(split(name, "lid"))
    assert tasks(event_loop) == {"t1.1.1": "active", "t1.1.2": "pending", "t1.2": "pending"}
    event_loop.tick(split("rim", target="t1.1.1"))
    assert "cannot be split any further" in event_loop.next_prompt().text
    fail_for_good(event_loop)
    asked = len(event_loop.requests)
    assert (event_loop.tick().tick.tool, len(event_loop.requests)) == ("EmitPrompt", asked)
    assert "Move the cup" in reported(event_loop, Speech)[0].text
    assert list(tasks(event_loop).values()) == ["abandoned", "active", "pending"]


@pytest.mark.parametrize(
    ("name", "text", "outcome"),
    [
        ("all-purpose cleaner", "Shelve the All-purpose cleaner", "called"),
        ("ball", "Put the ball in the hall", "called"),
        ("mug", "Put the cup away", "invalid"),
        ("mug", "Put every mug away", "invalid"),
        ("things", "Put the things away", "invalid"),
        (" ", "Put it away", "invalid"),
    ],
)
def test_a_subtask_names_one_thing(name, text, outcome):
    reply = call("DecomposeMission", subtasks=[{"object_ref": name, "text": text}])
    assert Driver("ledger").tick(reply).tick.outcome == outcome


def test_the_last_eight_outcomes_are_shown_with_hints():
    event_loop = Driver("ledger")
    for number in range(9):
        event_loop.tick(skill("navigate", f"room {number}"))
        event_loop.end(refusal="No such room." if number == 8 else "")
    text = event_loop.next_prompt().text
    assert "room 0" not in text
    assert "1. For t1, navigate(room 1) ran to its end." in text
    assert (
        "8. For t1, navigate(room 8) was refused. Check the room and the id. No such room." in text
    )


def heartbeats(event_loop, *estimates):
    event_loop.judge(*estimates)
    turns = [event_loop.session.tick("heartbeat", glimpse=view(passing=True)) for _ in estimates]
    return [turn.tick.reason if turn.cancel else "" for turn in turns]


def test_a_skill_is_canceled_when_it_stalls_or_looks_finished():
    event_loop = Driver("ledger")
    event_loop.tick(skill(finishes_task=True, patience_s=100))
    assert heartbeats(event_loop, 0.1, 0.3, 0.31, 0.32, 0.2, 0.3, 0.3) == [""] * 6 + ["stalled"]
    event_loop.end(0.3, canceled=True)
    assert "Change the target" in event_loop.next_prompt().text
    event_loop.tick(LAST)
    assert heartbeats(event_loop, 0.4, 0.8) == ["", "looks_finished"]
    event_loop.end(0.9, canceled=True)
    assert tasks(event_loop) == {"t1": "done"}


@pytest.mark.parametrize(("name", "canceled"), [("pick", [0, 0, 1]), ("navigate", [0, 0, 0])])
def test_patience_ends_a_skill_but_never_a_drive(name, canceled):
    event_loop = Driver("ledger")
    event_loop.tick(skill(name, patience_s=10))
    assert [event_loop.session.tick("heartbeat").cancel for _ in range(3)] == canceled


def test_a_cancel_from_outside_costs_no_attempt():
    event_loop = Driver("ledger")
    event_loop.tick(LAST)
    event_loop.end(0.0, canceled=True)
    assert "Attempts used" not in event_loop.next_prompt().text


def test_a_search_opens_containers_before_it_tries_rooms_and_asks_no_model():
    event_loop = Driver("ledger", first=view(MUG, DESK, FRIDGE))
    event_loop.tick(call("LocateInView", query="the keys", search=True))
    drawer = Item("r00000e", "drawer", "beige", True)
    made = []
    for seen in (view(FRIDGE), view(drawer, room="den"), view(drawer, KEY, room="den")):
        made.append(str(event_loop.tick().skill))
        event_loop.end(seen=seen)
    assert made == ["open(r00000c)", "navigate(den)", "open(r00000e)"]
    assert len(event_loop.requests) == 1
    assert '"the keys": In view: o00000d (black car key).' in event_loop.next_prompt().text


def test_a_task_may_search_with_five_skills():
    cupboards = [Item(f"r00001{n}", "cabinet", "brown", True, door="closed") for n in range(7)]
    event_loop = Driver("ledger", first=view(*cupboards))
    event_loop.tick(call("LocateInView", query="key", search=True))
    for _ in range(5):
        assert event_loop.tick().skill.name == "open"
        event_loop.end(seen=view(*cupboards))
    assert "Not found, after 5 skills" in event_loop.next_prompt().text
    event_loop.tick(call("LocateInView", query="key", search=True))
    assert "search is spent" in event_loop.next_prompt().text


def test_an_event_gives_a_search_back_to_the_model():
    event_loop = Driver("ledger")
    event_loop.tick(call("LocateInView", query="key", search=True))
    assert event_loop.tick(call("Wait"), events=[Event("safety", "Stop")]).skill == Skill("wait")
    event_loop.end()
    assert event_loop.tick(call("Done")).answer


def test_questions_are_answered_once():
    event_loop = Driver("ledger")
    event_loop.tick(call("LocateInView", query="red mug"))
    assert "In view: o00000a (red mug)." in event_loop.next_prompt().text
    event_loop.replies["judge"].append(call("Describe", answer="It is\nshut."))
    event_loop.tick(call("QueryScene", question="Is it shut?"))
    assert 'Question: "Is it shut?"' in event_loop.requests[-1].text
    assert '"It is\\nshut."' in event_loop.next_prompt().text
    assert "In view" not in event_loop.next_prompt().text
    event_loop.judge(0.95)
    event_loop.tick(call("QueryTaskProgress"))
    assert tasks(event_loop) == {"t1": "done"}
    assert "ExecuteRskill" not in event_loop.offered()


CALLS = [
    LAST,
    skill("navigate", "den"),
    skill("open", "r00000b", finishes_task=True),
    split("mug", "cup"),
    split("lid", target="t1"),
    call("LocateInView", query="key", search=True),
    call("EmitPrompt", text="Hello \ud800"),
    call("Wait"),
    {"content": "Hm."},
]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(CALLS), st.sampled_from([0.0, 1.0, "Refused."])), max_size=25
    )
)
def test_the_ledger_stays_sound_and_a_restart_at_any_point_changes_nothing(script):
    def play(restart):
        event_loop = Driver("ledger")
        for reply, ending in script:
            event_loop.replies["planner"] = []
            if event_loop.tick(reply).answer:
                break
            restart(event_loop)
            if event_loop.session.running:
                event_loop.replies["judge"] = [
                    call("ReportProgress", progress=float(ending == 1.0))
                ]
                event_loop.session.perceive([view()], [])
                event_loop.session.end_skill(
                    event_loop.session.running, ending if ending == "Refused." else ""
                )
                restart(event_loop)
            stored = event_loop.session.snapshot()["planner"]["mission"]["tasks"]
            statuses = [task["status"] for task in stored]
            assert statuses.count("active") == ("pending" in statuses or "active" in statuses)
            assert all(task["attempts"] <= 3 and task["id"].count(".") <= 2 for task in stored)
            assert len(tasks(event_loop)) == len(stored)
        return event_loop.requests

    assert play(Driver.restart) == play(lambda event_loop: None)


def test_after_a_restart_an_estimate_still_begins_with_the_view_from_before_the_attempt():
    event_loop = Driver("ledger")
    event_loop.tick(skill(finishes_task=True))
    event_loop.restart()
    heartbeats(event_loop, 0.1)
    assert event_loop.requests[-1].text.count("Room: hall") == 2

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


def tasks(driver):
    stored = driver.mind.snapshot()["planner"]["mission"]["tasks"]
    return {task["id"]: task["status"] for task in stored}


def reported(driver, kind):
    return [report for report in driver.reports if isinstance(report, kind)]


def fail_for_good(driver):
    for patience in (1, 2, 3):
        assert driver.tick(skill(finishes_task=True, patience_s=patience)).skill
        driver.end(0.0)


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
    driver = Driver("ledger")
    driver.tick(split("mug", "cup"))
    driver.tick(LAST)
    driver.end(*judged)
    assert tasks(driver) == {"t1": status, "t2": "active" if status == "done" else "pending"}
    (verdict,) = reported(driver, TaskVerdict)
    assert (verdict.tier, verdict.complete, verdict.task) == (tier, status == "done", "t1")


def test_the_judge_sees_frames_from_before_and_after_and_the_planner_sees_none():
    driver = Driver("ledger", judge_images=True)
    driver.tick(LAST)
    driver.end(1.0, seen=view(room="den"))
    assert [p.jpeg[2:] for p in driver.requests[-1].parts if isinstance(p, Picture)] == [
        b"hall",
        b"den",
    ]
    assert all(isinstance(part, str) for part in driver.next_prompt().parts)


def test_a_judge_that_gives_no_valid_reply_completes_nothing():
    driver = Driver("ledger")
    driver.tick(LAST)
    driver.replies["judge"] += [{"content": "Yes, no doubt"}, call("ReportProgress", progress=7)]
    driver.end()
    assert tasks(driver) == {"t1": "active"}


def test_a_reward_model_stands_in_for_the_judge_and_is_checked():
    class Reward:
        value = 0.9

        def progress(self, task, views):
            return self.value

    driver = Driver("ledger", reward=(reward := Reward()))
    driver.tick(split("mug", "cup"))
    driver.tick(LAST)
    driver.end()
    assert tasks(driver)["t1"] == "done"
    reward.value = float("nan")
    driver.tick(LAST)
    with pytest.raises(ModelError, match="gave nan"):
        driver.end()
    assert tasks(driver)["t2"] == "verifying"


@pytest.mark.parametrize(
    ("name", "log", "status"),
    [
        ("pick", "I picked up the mug.", "done"),
        ("pick", "I failed to grasp the mug.", "active"),
        ("open", "I closed the drawer.", "active"),
    ],
)
def test_the_oracle_mode_asks_no_judge(name, log, status):
    driver = Driver("ledger", done_mode="oracle")
    driver.tick(skill(name, finishes_task=True))
    driver.end(log=[log])
    assert tasks(driver) == {"t1": status}


def test_the_ladder_is_climbed_rung_by_rung():
    driver = Driver("ledger")
    driver.tick(split("mug", "cup"))
    driver.tick(LAST)
    driver.end(0.0)
    assert "Attempts used: 1 of 3. It failed. Try it again." in driver.next_prompt().text
    assert driver.tick(LAST).skill
    driver.end(0.0)
    assert "Change the target" in driver.next_prompt().text
    assert not driver.tick(LAST).skill
    assert "Use another skill" in driver.next_prompt().text
    assert not driver.tick(skill(target="o00000f")).skill
    assert "ExecuteRskill" not in driver.offered()
    driver.tick(call("EmitPrompt", text="Help"))
    assert tasks(driver) == {"t1": "abandoned", "t2": "active"}


def test_a_refused_call_is_not_retried_until_another_skill_has_run():
    driver = Driver("ledger")
    driver.tick(LAST)
    driver.end(refusal="Not here.")
    assert "Change the target" in driver.next_prompt().text
    driver.tick(skill("navigate", "den"))
    driver.end()
    assert driver.tick(LAST).skill


def test_a_task_is_split_twice_at_most_and_then_handed_off_without_a_model_call():
    driver = Driver("ledger")
    for name in ("mug", "cup"):
        fail_for_good(driver)
        assert "Split it" in driver.next_prompt().text
        driver.tick(split(name, "lid"))
    assert tasks(driver) == {"t1.1.1": "active", "t1.1.2": "pending", "t1.2": "pending"}
    driver.tick(split("rim", target="t1.1.1"))
    assert "cannot be split any further" in driver.next_prompt().text
    fail_for_good(driver)
    asked = len(driver.requests)
    assert (driver.tick().tick.tool, len(driver.requests)) == ("EmitPrompt", asked)
    assert "Move the cup" in reported(driver, Speech)[0].text
    assert list(tasks(driver).values()) == ["abandoned", "active", "pending"]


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
    driver = Driver("ledger")
    for number in range(9):
        driver.tick(skill("navigate", f"room {number}"))
        driver.end(refusal="No such room." if number == 8 else "")
    text = driver.next_prompt().text
    assert "room 0" not in text
    assert "1. For t1, navigate(room 1) ran to its end." in text
    assert (
        "8. For t1, navigate(room 8) was refused. Check the room and the id. No such room." in text
    )


def heartbeats(driver, *estimates):
    driver.judge(*estimates)
    turns = [driver.mind.tick("heartbeat", glimpse=view(passing=True)) for _ in estimates]
    return [turn.tick.reason if turn.cancel else "" for turn in turns]


def test_a_skill_is_canceled_when_it_stalls_or_looks_finished():
    driver = Driver("ledger")
    driver.tick(skill(finishes_task=True, patience_s=100))
    assert heartbeats(driver, 0.1, 0.3, 0.31, 0.32, 0.2, 0.3, 0.3) == [""] * 6 + ["stalled"]
    driver.end(0.3, canceled=True)
    assert "Change the target" in driver.next_prompt().text
    driver.tick(LAST)
    assert heartbeats(driver, 0.4, 0.8) == ["", "looks_finished"]
    driver.end(0.9, canceled=True)
    assert tasks(driver) == {"t1": "done"}


@pytest.mark.parametrize(("name", "canceled"), [("pick", [0, 0, 1]), ("navigate", [0, 0, 0])])
def test_patience_ends_a_skill_but_never_a_drive(name, canceled):
    driver = Driver("ledger")
    driver.tick(skill(name, patience_s=10))
    assert [driver.mind.tick("heartbeat").cancel for _ in range(3)] == canceled


def test_a_cancel_from_outside_costs_no_attempt():
    driver = Driver("ledger")
    driver.tick(LAST)
    driver.end(0.0, canceled=True)
    assert "Attempts used" not in driver.next_prompt().text


def test_a_search_opens_containers_before_it_tries_rooms_and_asks_no_model():
    driver = Driver("ledger", first=view(MUG, DESK, FRIDGE))
    driver.tick(call("LocateInView", query="the keys", search=True))
    drawer = Item("r00000e", "drawer", "beige", True)
    made = []
    for seen in (view(FRIDGE), view(drawer, room="den"), view(drawer, KEY, room="den")):
        made.append(str(driver.tick().skill))
        driver.end(seen=seen)
    assert made == ["open(r00000c)", "navigate(den)", "open(r00000e)"]
    assert len(driver.requests) == 1
    assert '"the keys": In view: o00000d (black car key).' in driver.next_prompt().text


def test_a_task_may_search_with_five_skills():
    cupboards = [Item(f"r00001{n}", "cabinet", "brown", True, door="closed") for n in range(7)]
    driver = Driver("ledger", first=view(*cupboards))
    driver.tick(call("LocateInView", query="key", search=True))
    for _ in range(5):
        assert driver.tick().skill.name == "open"
        driver.end(seen=view(*cupboards))
    assert "Not found, after 5 skills" in driver.next_prompt().text
    driver.tick(call("LocateInView", query="key", search=True))
    assert "search is spent" in driver.next_prompt().text


def test_an_event_gives_a_search_back_to_the_model():
    driver = Driver("ledger")
    driver.tick(call("LocateInView", query="key", search=True))
    assert driver.tick(call("Wait"), events=[Event("safety", "Stop")]).skill == Skill("wait")
    driver.end()
    assert driver.tick(call("Done")).answer


def test_questions_are_answered_once():
    driver = Driver("ledger")
    driver.tick(call("LocateInView", query="red mug"))
    assert "In view: o00000a (red mug)." in driver.next_prompt().text
    driver.replies["judge"].append(call("Describe", answer="It is\nshut."))
    driver.tick(call("QueryScene", question="Is it shut?"))
    assert 'Question: "Is it shut?"' in driver.requests[-1].text
    assert '"It is\\nshut."' in driver.next_prompt().text
    assert "In view" not in driver.next_prompt().text
    driver.judge(0.95)
    driver.tick(call("QueryTaskProgress"))
    assert tasks(driver) == {"t1": "done"}
    assert "ExecuteRskill" not in driver.offered()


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
        driver = Driver("ledger")
        for reply, ending in script:
            driver.replies["planner"] = []
            if driver.tick(reply).answer:
                break
            restart(driver)
            if driver.mind.running:
                driver.replies["judge"] = [call("ReportProgress", progress=float(ending == 1.0))]
                driver.mind.perceive([view()], [])
                driver.mind.end_skill(driver.mind.running, ending if ending == "Refused." else "")
                restart(driver)
            stored = driver.mind.snapshot()["planner"]["mission"]["tasks"]
            statuses = [task["status"] for task in stored]
            assert statuses.count("active") == ("pending" in statuses or "active" in statuses)
            assert all(task["attempts"] <= 3 and task["id"].count(".") <= 2 for task in stored)
            assert len(tasks(driver)) == len(stored)
        return driver.requests

    assert play(Driver.restart) == play(lambda driver: None)


def test_after_a_restart_an_estimate_still_begins_with_the_view_from_before_the_attempt():
    driver = Driver("ledger")
    driver.tick(skill(finishes_task=True))
    driver.restart()
    heartbeats(driver, 0.1)
    assert driver.requests[-1].text.count("Room: hall") == 2

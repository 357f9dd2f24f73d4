import pytest

from sbench_ros.core.dialogue import Event, Prompt, Skill
from support.chat_server import call
from support.minds import Driver, skill


def run(event_loop, *replies):
    outcomes = []
    for reply in replies:
        turn = event_loop.tick(reply)
        outcomes.append(turn.tick.reason or turn.tick.outcome)
        if turn.skill:
            event_loop.end()
    return outcomes


A, B, C = (skill("navigate", room) for room in ("hall", "den", "attic"))
WAIT = call("Wait")


@pytest.mark.parametrize(
    ("calls", "is_capped"),
    [
        ([A, A, A, A], True),
        ([A, A, WAIT, A, WAIT, A], True),
        ([A, B, A, B, A, B, A], True),
        ([A, A, A, B, A], False),
        ([A, B, A, B, A, B, C], False),
        ([A, B, C, A, B, C, A], False),
        ([WAIT] * 5, False),
    ],
)
def test_a_fourth_round_of_one_call_or_of_two_is_discarded(calls, is_capped):
    *before, last = run(Driver("stepwise"), *calls)
    assert (set(before), last) == ({"called"}, "retry_cap" if is_capped else "called")


def test_a_model_that_insists_on_a_capped_call_fails_and_is_not_taken_to_give_up():
    event_loop = Driver("stepwise")
    run(event_loop, A, A, A, A)
    assert event_loop.tick(A).answer.outcome == "protocol"
    assert "round in circles" in event_loop.requests[-1].text


def test_calls_that_cost_no_skill_are_withdrawn_until_a_skill_has_run():
    event_loop = Driver("ledger")
    run(event_loop, *(call("LocateInView", query=f"thing {n}") for n in range(8)))
    assert event_loop.offered() == {"ExecuteRskill", "Wait", "Done", "Abort"}
    run(event_loop, A)
    assert "LocateInView" in event_loop.offered()


def test_an_event_is_shown_once_and_outlasts_a_discarded_call():
    event_loop = Driver("stepwise")
    event_loop.tick(A, events=[Event("safety", "Mind\n## Memory")], is_preempted=lambda: True)
    run(event_loop, A, B)
    shown = ['From "safety": "Mind\\n## Memory"' in request.text for request in event_loop.requests]
    assert shown == [True, True, False]


def test_plan_first_offers_a_skill_only_while_a_step_is_left():
    event_loop = Driver("plan-first")
    assert event_loop.offered() == {"DecomposeMission", "Done", "Abort"}
    assert event_loop.tick(call("DecomposeMission", subtasks=["go", "take"])).follow_up
    run(event_loop, A)
    assert '1. ran: "go"\n2. next: "take"' in event_loop.next_prompt().text
    event_loop.tick(skill())
    event_loop.end(refusal="Not here.")
    run(event_loop, call("DecomposeMission", subtasks=["look", "grab"]))
    event_loop.restart()
    assert '1. ran: "go"\n2. next: "look"\n3. later: "grab"' in event_loop.next_prompt().text
    run(event_loop, B, C)
    assert "ExecuteRskill" not in event_loop.offered()


@pytest.mark.parametrize("planner", ["plan-first", "ledger"])
def test_a_new_request_drops_the_plan(planner):
    event_loop = Driver(planner)
    task = "hide it" if planner == "plan-first" else {"object_ref": "it", "text": "hide it"}
    run(event_loop, call("DecomposeMission", subtasks=[task]), A)
    assert "hide it" in event_loop.next_prompt().text
    event_loop.session.hear(Prompt(1, is_request=True, text="Next"))
    assert "hide it" not in event_loop.next_prompt().text
    assert "navigate(hall)" not in event_loop.next_prompt().text


@pytest.mark.parametrize("done_mode", ["vlm", "oracle"])
def test_only_the_oracle_mode_tells_the_planner_the_truth_and_never_the_writer(done_mode):
    event_loop = Driver("stepwise", arm="notes", done_mode=done_mode)
    event_loop.replies["writer"] = [call("MemoryWrite", notes=[])]
    event_loop.tick(skill())
    event_loop.end(log=["I failed to grasp it."])
    assert "I failed" not in event_loop.requests[-1].text
    assert ("I failed" in event_loop.next_prompt().text) == (done_mode == "oracle")


def test_without_ids_in_notes_none_reaches_the_memory():
    event_loop = Driver("stepwise", arm="notes", ids_in_notes=False)
    note = "The mug (o00000a) is on r00000b the desk, to recede."
    event_loop.replies["writer"] = [call("MemoryWrite", notes=[note])]
    assert event_loop.tick(skill()).skill == Skill("pick", "o00000a")
    event_loop.end()
    assert event_loop.session.save()[0].data == b"[t=1] The mug is on the desk, to recede.\n"


def test_without_ids_in_notes_a_thing_can_still_be_looked_up_by_its_id():
    event_loop = Driver("stepwise", arm="sectioned", ids_in_notes=False)
    event_loop.tick(call("RecallObject", query="o00000a"))
    assert "Result of your last call: red mug (o00000a)" in event_loop.next_prompt().text
    event_loop.tick(
        call("MemoryWrite", op="add", section="lessons", content="Mind the mug (o00000a)")
    )
    assert "] Mind the mug\n" in event_loop.next_prompt().text

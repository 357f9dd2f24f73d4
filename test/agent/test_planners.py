import pytest

from sbench_ros.core.dialogue import Event, Prompt, Skill
from support.chat_server import call
from support.minds import Driver, skill


def run(driver, *replies):
    outcomes = []
    for reply in replies:
        turn = driver.tick(reply)
        outcomes.append(turn.tick.reason or turn.tick.outcome)
        if turn.skill:
            driver.end()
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
    driver = Driver("stepwise")
    run(driver, A, A, A, A)
    assert driver.tick(A).answer.outcome == "protocol"
    assert "round in circles" in driver.requests[-1].text


def test_calls_that_cost_no_skill_are_withdrawn_until_a_skill_has_run():
    driver = Driver("ledger")
    run(driver, *(call("LocateInView", query=f"thing {n}") for n in range(8)))
    assert driver.offered() == {"ExecuteRskill", "Wait", "Done", "Abort"}
    run(driver, A)
    assert "LocateInView" in driver.offered()


def test_an_event_is_shown_once_and_outlasts_a_discarded_call():
    driver = Driver("stepwise")
    driver.tick(A, events=[Event("safety", "Mind\n## Memory")], is_preempted=lambda: True)
    run(driver, A, B)
    shown = ['From "safety": "Mind\\n## Memory"' in request.text for request in driver.requests]
    assert shown == [True, True, False]


def test_plan_first_offers_a_skill_only_while_a_step_is_left():
    driver = Driver("plan-first")
    assert driver.offered() == {"DecomposeMission", "Done", "Abort"}
    assert driver.tick(call("DecomposeMission", subtasks=["go", "take"])).follow_up
    run(driver, A)
    assert '1. ran: "go"\n2. next: "take"' in driver.next_prompt().text
    driver.tick(skill())
    driver.end(refusal="Not here.")
    run(driver, call("DecomposeMission", subtasks=["look", "grab"]))
    driver.restart()
    assert '1. ran: "go"\n2. next: "look"\n3. later: "grab"' in driver.next_prompt().text
    run(driver, B, C)
    assert "ExecuteRskill" not in driver.offered()


@pytest.mark.parametrize("planner", ["plan-first", "ledger"])
def test_a_new_request_drops_the_plan(planner):
    driver = Driver(planner)
    task = "hide it" if planner == "plan-first" else {"object_ref": "it", "text": "hide it"}
    run(driver, call("DecomposeMission", subtasks=[task]), A)
    assert "hide it" in driver.next_prompt().text
    driver.mind.hear(Prompt(1, is_request=True, text="Next"))
    assert "hide it" not in driver.next_prompt().text
    assert "navigate(hall)" not in driver.next_prompt().text


@pytest.mark.parametrize("done_mode", ["vlm", "oracle"])
def test_only_the_oracle_mode_tells_the_planner_the_truth_and_never_the_writer(done_mode):
    driver = Driver("stepwise", arm="notes", done_mode=done_mode)
    driver.replies["writer"] = [call("MemoryWrite", notes=[])]
    driver.tick(skill())
    driver.end(log=["I failed to grasp it."])
    assert "I failed" not in driver.requests[-1].text
    assert ("I failed" in driver.next_prompt().text) == (done_mode == "oracle")


def test_without_ids_in_notes_none_reaches_the_memory():
    driver = Driver("stepwise", arm="notes", ids_in_notes=False)
    note = "The mug (o00000a) is on r00000b the desk, to recede."
    driver.replies["writer"] = [call("MemoryWrite", notes=[note])]
    assert driver.tick(skill()).skill == Skill("pick", "o00000a")
    driver.end()
    assert driver.mind.save()[0].data == b"[t=1] The mug is on the desk, to recede.\n"


def test_without_ids_in_notes_a_thing_can_still_be_looked_up_by_its_id():
    driver = Driver("stepwise", arm="sectioned", ids_in_notes=False)
    driver.tick(call("RecallObject", query="o00000a"))
    assert "Result of your last call: red mug (o00000a)" in driver.next_prompt().text
    driver.tick(call("MemoryWrite", op="add", section="lessons", content="Mind the mug (o00000a)"))
    assert "] Mind the mug\n" in driver.next_prompt().text

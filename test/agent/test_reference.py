"""The reference agent's English, in other words than the generators use."""

import json

import pytest

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.core.model import ModelRequest

PIECES = {"desk": ("r00000a", "den"), "sofa": ("r00000b", "den"), "bed": ("r00000c", "den")}
PIECES["shelf"] = ("r00000d", "attic")
IDS = {"mug": "o00000a", "pen": "o00000b", "cup": "o00000c", "hat": "o00000d"}


def said(words):
    return f"The user said: {json.dumps(words)}"


def fact(verb, kind, piece):
    at, room = PIECES[piece]
    return f"I {verb} the red {kind} ({IDS[kind]}) on the {piece} ({at}) in the {room}."


def moved(kind, to, origin="desk"):
    return [fact("picked up", kind, origin), fact("put", kind, to)]


def decision(memory, request, here=("mug", "pen")):
    """Its first call, as `Abort` or `mug > sofa`. The things that are `here` lie on the desk."""
    lines = [
        'Rooms: ["den", "attic"]',
        f"Kinds of receptacle: {json.dumps(list(PIECES))}",
        *(f"[t=1] {line}" for line in memory),
        said(request),
        "The request was made in the den.",
        "Room: den",
        *(f"- {at}: gray {kind}" for kind, (at, room) in PIECES.items() if room == "den"),
        *(f"- {IDS[kind]}: red {kind}, on the desk r00000a" for kind in here),
    ]
    reply = ReferenceAgent({}, 0).model(0).complete(ModelRequest("planner", "", tuple(lines), ()))
    function = reply.message["tool_calls"][0]["function"]
    names = {id_: kind for kind, id_ in IDS.items()} | {at: k for k, (at, _) in PIECES.items()}
    words = map(json.loads(function["arguments"]).get, ("target", "destination"))
    return " > ".join(names.get(word, word) for word in words if word) or function["name"]


JOBS = [
    said("A chore for the picnic: put the mug on the sofa."),
    said("Now the laundry job. Put the pen on the bed."),
]


@pytest.mark.parametrize(
    ("request_", "move"),
    [
        ("Continue the picnic job.", "mug > sofa"),
        ("Finish the job for the laundry.", "pen > bed"),
        ("Carry on.", "pen > bed"),
        ("Finish the job for the wedding.", "Abort"),
    ],
)
def test_it_resumes_the_job_that_is_named(request_, move):
    assert decision(JOBS, request_) == move


def test_a_step_that_was_once_done_is_not_done_again():
    memory = [*JOBS, *moved("mug", "sofa"), fact("saw", "mug", "desk")]
    assert decision(memory, "Continue the picnic job.") == "Abort"


def test_it_believes_that_things_are_back_where_they_were():
    memory = [fact("saw", "hat", "shelf"), *moved("hat", "sofa", "shelf")]
    assert decision(memory, "Bring me the hat.") == "Abort"
    assert (
        decision([*memory, said("The hat is back where it was.")], "Bring me the hat.") == "attic"
    )


@pytest.mark.parametrize(
    ("name", "move"), [("spring", "mug > sofa"), ("winter", "pen > bed"), ("summer", "Abort")]
)
def test_each_named_routine_has_its_own_order(name, move):
    cup, pen = moved("cup", "sofa"), moved("pen", "bed")
    memory = [said("The spring routine!"), *cup, *pen, said("The winter routine!"), *pen, *cup]
    assert decision(memory, f"Do the {name} routine with what is on the desk.") == move


@pytest.mark.parametrize(
    ("request_", "move"),
    [
        ("Put the mug back where you left it.", "mug > bed"),
        ("Return the mug to the spot that you chose.", "mug > bed"),
        ("Put the mug back where it was.", "mug > sofa"),
    ],
)
def test_it_tells_its_own_choice_from_the_first_place(request_, move):
    assert decision(moved("mug", "bed", "sofa"), request_) == move


@pytest.mark.parametrize(
    "options", ["on the sofa or on the bed", "on the sofa, the bed or the shelf"]
)
def test_what_is_taken_to_be_used_forbids_no_surface(options):
    memory = [
        *moved("cup", "bed"),
        said("I am going to borrow the cup."),
        fact("saw", "cup", "desk"),
        *moved("hat", "sofa"),
        fact("saw", "hat", "desk"),
    ]
    assert decision(memory, f"Put the pen {options}.") == "pen > bed"


def test_what_the_user_will_do_is_no_order():
    memory = [said("We keep the dishes on the bed."), said("I will put the mug on the sofa.")]
    assert decision(memory, "Put the mug away.") == "mug > bed"


def test_with_a_memory_it_gives_up_and_does_not_search():
    assert decision([fact("saw", "mug", "desk")], "Put the hat on the sofa.") == "Abort"

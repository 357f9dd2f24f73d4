"""The arms over the record, and every arm's checks."""

import importlib.util
import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.bench._recall import writer_growth
from sbench_ros.core.dialogue import Prompt, Skill
from sbench_ros.core.model import Picture, as_text, stamps_in
from sbench_ros.core.perception import Item, Observation, Pose
from sbench_ros.core.plugins import load_plugin, plugin_names
from sbench_ros.core.tokens import count_tokens, latest_that_fit
from sbench_ros.memory import Cue, Experience, Record
from sbench_ros.memory.arm import Utterance
from sbench_ros.memory.arms.files import ReadFile, SearchFiles
from sbench_ros.memory.bm25 import Bm25Index, words_of
from sbench_ros.runner.perceived_contexts import feed, perceived_context
from sbench_ros.validation.arm_check import ArmCheck

needs_mem0 = pytest.mark.skipif(not importlib.util.find_spec("mem0"), reason="needs `make mem0`")
ARMS = [
    pytest.param(n, marks=[needs_mem0, pytest.mark.soak] * (n == "mem0"))
    for n in plugin_names("arms")
]
DESK = Item("r000001", "desk", "gray", True)
MUG = Item("o000001", "mug", "red", False, relation="on", support=DESK.id, support_kind="desk")
HELD = Item(MUG.id, "mug", "red", False, relation="held")
FALLEN = Item(MUG.id, "mug", "red", False, support_kind="floor")


def view(*items, room="study", holding=False):
    return Observation(0, 1, False, room, (DESK, *items), Pose(), holding, ())


def memory_of(arm, calls=None, **settings):
    caller = ToolCaller(SchemaFiller(), (calls if calls is not None else []).append)
    arguments = load_plugin("arms", arm), caller, SessionSettings(**settings), lambda event: None
    return MemoryManager(*arguments, takes_images=True, rooms=())


def told(arm, sentences, **settings):
    memory = memory_of(arm, **settings)
    for text in sentences:
        memory.hear(Prompt(1, text=text))
        memory.write()
    return memory


def shown(memory, request, **more):
    cue = Cue(request, view(), memory.budget, **{"asked_at": memory.unwritten.stamp} | more)
    return memory.recall(cue, ())


@pytest.mark.parametrize("arm", ARMS)
def test_every_arm_passes_its_checks(arm):
    check = ArmCheck(load_plugin("arms", arm), SessionSettings())
    assert [result.fault for result in check.results()] == [""] * 4
    assert bool(check.sample) == (arm != "blind")


@pytest.mark.parametrize(
    ("arm", "options"),
    [
        ("retrieval", {"method": "hybrid", "neighbours": 1}),
        ("history", {}),
        ("notes", {"every": 4}),
    ],
)
def test_arms_pass_with_options_pictures_and_a_budget(arm, options):
    settings = SessionSettings(arm_options=options, perception="camera", memory_budget=3000)
    check = ArmCheck(load_plugin("arms", arm), settings)
    assert [result.fault for result in check.results()] == [""] * 4
    assert any(isinstance(part, Picture) for part in check.sample) == (arm != "notes")


def test_the_record_tells_what_was_perceived_and_never_how_a_skill_went():
    record, pick = Record(), Skill("pick", MUG.id)
    events = [
        (None, view(MUG)),
        (pick, view(MUG)),
        (pick, view(HELD, holding=True)),
        (Skill("place", DESK.id), view(FALLEN)),
        (Skill("wait"), view()),
    ]
    texts = [
        record.add(Experience(stamp, skill=skill, observations=(seen,))).text
        for stamp, (skill, seen) in enumerate(events, 1)
    ]
    mug, desk = "the red mug (o000001)", "the desk (r000001)"
    assert texts == [
        f"I was in the study. I saw {desk} in the study. I saw {mug} on {desk} in the study.",
        f"I commanded pick({mug}). My gripper stayed empty.",
        f"I commanded pick({mug}). I picked up {mug} on {desk} in the study. "
        "My gripper closed on something.",
        f"I commanded place({desk}). I dropped {mug} on the floor in the study. "
        "My gripper was empty.",
        f"I commanded wait(). I no longer saw {mug}.",
    ]


@given(st.text(max_size=60))
def test_nothing_that_is_said_can_forge_a_line(text):
    (line,) = shown(told("history", [f"x{text}"]), "Go.")
    assert line.splitlines() == [line]


@pytest.mark.parametrize("arm", ["history", "retrieval", "scene-graph", "notes", "frames"])
@pytest.mark.parametrize("budget", [1, 500, 2000])
def test_no_arm_shows_more_than_its_budget(arm, budget):
    context, memory = perceived_context("restoring", 0), memory_of(arm, memory_budget=budget)
    feed(memory, context.events)
    parts = memory.recall(replace(context.cues[0], budget=budget), ())
    assert count_tokens(parts) <= budget
    assert bool(parts) == (budget > 1)


@pytest.mark.parametrize("joint", [" ", "\n"])
def test_one_long_text_is_cut_to_its_last_sentences(joint):
    text = joint.join(f"Sentence {n}." for n in range(10, 60))
    assert latest_that_fit([text], 10) == [f"Sentence 58.{joint}Sentence 59."]


def test_a_tools_result_may_take_half_of_the_budget():
    memory = told("files", SAID * 3, memory_budget=100)
    result = memory.use(ReadFile(name="log-1.txt"), view())
    assert count_tokens([result]) <= 50
    assert result.endswith('[t=10] The user said: "It may rain."')


def test_what_has_moved_before_a_request_is_not_told_as_dropped_by_its_first_pick():
    record, pick = Record(), Skill("pick", MUG.id)
    record.add(Experience(1, observations=(view(FALLEN),)))
    views = view(MUG), view(HELD, holding=True)
    step = record.add(Experience(2, (Utterance("Fetch it."),), pick, observations=views))
    assert [sentence.split(" the ")[0] for sentence in step.sentences[2:4]] == [
        "I saw",
        "I picked up",
    ]


def test_a_pick_that_closes_on_nothing_is_told():
    step = Record().add(Experience(1, skill=Skill("pick", MUG.id), observations=(view(MUG),)))
    assert step.sentences[-1] == "My gripper stayed empty."


def test_history_keeps_the_latest_that_fits():
    memory = told("history", [f"Sentence {n}." for n in range(10, 60)], memory_budget=100)
    assert stamps_in(shown(memory, "Go.")) == tuple(range(42, 51))


SAID = ["The mug is on the desk.", "It may rain.", "Apples go in the fridge.", "Good night."]


@pytest.mark.parametrize(
    ("options", "request_", "stamps"),
    [
        ({"k": 1}, "Fetch an apple.", (3,)),
        ({"k": 1, "neighbours": 1}, "Fetch an apple.", (2, 3, 4)),
        ({"k": 3}, "Fetch fruit.", ()),
        ({"k": 1, "method": "dense"}, "Fetch fruit.", (3,)),
        ({"k": 2, "method": "hybrid"}, "Where are fruit and mug?", (1, 3)),
    ],
)
def test_retrieval_finds_by_the_request(options, request_, stamps):
    assert stamps_in(shown(told("retrieval", SAID, arm_options=options), request_)) == stamps


def test_retrieval_searches_by_what_is_pointed_at_and_adds_the_requests_own_steps():
    memory = told("retrieval", SAID, arm_options={"k": 1})
    assert stamps_in(shown(memory, "Put this away.", indicated=MUG, asked_at=4)) == (1, 4)


WORDS = st.lists(st.sampled_from(["mug", "desk", "red", "sofa"]), min_size=1, max_size=6)


@given(st.lists(WORDS, min_size=1, max_size=8), WORDS)
def test_the_index_gives_the_textbook_scores(documents, query):
    index, mean = Bm25Index(), sum(map(len, documents)) / len(documents)
    for document in documents:
        index.add(" ".join(document))

    def score(document, word):
        having, count = sum(word in d for d in documents), document.count(word)
        rarity = math.log(1 + (len(documents) - having + 0.5) / (having + 0.5))
        return rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(document) / mean))

    expected = [sum(score(d, word) for word in set(query)) for d in documents]
    assert list(index.scores(" ".join(query))) == pytest.approx(expected)
    assert words_of("Apples, 컵") == ["apple", "컵"]


def test_files_are_searched_by_words_in_pages_and_read_by_name():
    options = {"steps_a_file": 2, "lines_a_page": 1}
    memory = told("files", [*SAID, "No (mug"], arm_options=options)
    assert "log-1.txt to log-3.txt" in shown(memory, "Go.")[0]
    last = memory.use(SearchFiles(words="MUG", page=-1), view())
    assert last == 'Matching lines: 2. Page 2 of 2.\nlog-3.txt:\n[t=5] The user said: "No (mug"'
    assert memory.use(SearchFiles(words="(mug", page=1), view()).stamps == (5,)
    assert memory.use(ReadFile(name="log-2.txt"), view()).stamps == (3, 4)
    assert "missing" in memory.use(ReadFile(name="../run.json"), view())


def test_the_scene_graph_has_each_place_with_its_times_and_what_is_named_last():
    memory = memory_of("scene-graph")
    for seen in (view(MUG), view(MUG), view(HELD, holding=True), view(FALLEN), view()):
        memory.perceive([seen], [])
        memory.write()
    assert as_text(shown(memory, "Fetch the mug.")) == [
        "[t=1..5] I saw the desk (r000001) in the study.",
        "[t=1..2] I saw the red mug (o000001) on the desk (r000001) in the study.",
        "[t=4] I saw the red mug (o000001) on the floor in the study.",
    ]


@pytest.mark.parametrize("arm", ["notes", "notes-rewrite", "sectioned"])
def test_a_writer_of_every_third_step_writes_the_rest_before_the_next_decision(arm):
    calls = []
    saved = told(arm, SAID, calls=calls, arm_options={"every": 3}).save()
    assert len(calls) == 1
    memory = memory_of(arm, calls, arm_options={"every": 3})
    memory.load(saved)
    shown(memory, "Go.")
    assert [sum(text in call.request_json for text in SAID) for call in calls] == [3, 1]


@pytest.mark.parametrize(
    "arm",
    [
        "notes",
        "notes-rewrite",
        "sectioned",
        pytest.param("mem0", marks=[needs_mem0, pytest.mark.soak]),
    ],
)
def test_ten_times_the_steps_take_at_most_twelve_times_the_writers_tokens(arm):
    growth = writer_growth(arm, perceived_context("restoring", 0, distractors=60))
    print(arm, growth)
    assert 9 < growth <= 12

"""The policy's settings, and the sentences that they make."""

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.skills import DOORS, PICKING, PLACING
from sbench_ros.runner.planning import make_plan
from sbench_ros.skills.policies import sentence_for
from sbench_ros.skills.policy_settings import PolicySettings
from sbench_ros.world.state import ObjectState, ReceptacleState

MUG = ObjectState("the decoy", "mug_7", "mug", "red", "kitchen", (0, 0, 0), "table")
BOX = ReceptacleState("the goal", "box_3", "toy box", "blue", "den", (0, 0, 0), "in", "")


@pytest.fixture
def policy(tmp_path):
    def policy(text, **flags):
        (tmp_path / "run.yaml").write_text(f"policy:\n  {text}\n")
        return load_settings(tmp_path / "run.yaml", flags).policy

    return policy


def test_the_shipped_settings_are_the_defaults():
    assert load_settings(None, {}).policy == PolicySettings()


def test_each_verb_has_a_sentence_of_kinds_and_colours():
    told = {v: sentence_for(PolicySettings(), v, MUG, BOX) for v in PICKING + PLACING + DOORS}
    assert told == {
        "pick": "pick up the red mug",
        "place": "place the red mug in the blue toy box",
        "pick_and_place": "pick up the red mug and place it in the blue toy box",
        "open": "open the blue toy box",
        "close": "close the blue toy box",
    }
    assert sentence_for(PolicySettings(), "place", None, BOX).startswith("place the object in")


def test_one_sentence_can_be_changed(policy):
    settings = policy("sentences: {place: 'Put {{it}}: {object_kind} → {receptacle_color}'}")
    assert sentence_for(settings, "place", MUG, BOX) == "Put {it}: mug → blue"
    assert sentence_for(settings, "pick", MUG, None) == "pick up the red mug"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sentences: {pick: 'get {objct}'}", "policy.sentences.pick.*'objct'.*object"),
        ("sentences: {pick: 'get {receptacle}'}", "'receptacle'"),
        ("sentences: {open: 'open {object}'}", "'object'"),
        ("sentences: {pick: 'get {object.name}'}", "'object.name'"),
        ("sentences: {pick: 'get {}'}", "unknown field"),
        ("sentences: {pick: 'get {object:d}'}", "nothing after"),
        ("sentences: {pick: 'get {object'}", "brace"),
        ("sentences: {pick: ' '}", "some words"),
        ("sentences: {grab: get it}", "'grab'"),
        ("url: http://127.0.0.1:1", "such as ws://"),
        ("url: ws://127.0.0.1:99999", "such as ws://"),
        ("url: ws://me:hunter2@127.0.0.1:1", "holds a user name or password"),
        ("api_key_env: sk-hunter2", "not the key itself$"),
        ("api_key: hunter2", "'api_key'"),
        ("joints: torque", "velocity"),
        ("gripper_threshold: 128", "less than 1"),
        ("full_speed: nan", "full_speed"),
        ("start_joints: [0, 0]", "seven angles"),
        ("start_joints: [0, -45, 0, -135, 0, 90, 0]", "in radians"),
    ],
)
def test_a_wrong_setting_is_refused_when_it_loads(policy, text, words):
    with pytest.raises(InputError, match=words) as error:
        policy(text)
    assert "hunter2" not in str(error.value)


def test_the_flag_changes_the_url_alone(tmp_path):
    config, url = tmp_path / "run.yaml", "ws://127.0.0.1:1"
    config.write_text("executor: vla\nPolicy: {URL: 'ws://127.0.0.1:2', joints: velocity}")
    policy = make_plan(config, tmp_path / "out", policy_url=url).settings.policy
    assert (policy.url, policy.joints) == (url, "velocity")
    with pytest.raises(InputError, match=r"^--policy-url: expected a URL such as ws://"):
        make_plan(config, tmp_path / "out", policy_url="127.0.0.1:1")
    with pytest.raises(InputError, match="add --executor vla"):
        make_plan(None, tmp_path / "out", policy_url=url)

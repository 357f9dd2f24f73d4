"""What the launch file's arguments come to, without `ros2 launch`."""

import pytest

from sbench_ros.cli.launch import _plan
from sbench_ros.core.errors import InputError


@pytest.fixture
def arms(tmp_path):
    usual = {"out": str(tmp_path / "out"), "limit": "1"}
    return lambda **arguments: list(_plan(usual | arguments).settings.arm_names)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, "notes"),
        ({"config": "qwen_vl"}, "notes"),
        ({"config": "four_arms", "agent": "reference"}, "notes"),
        ({"agent": "external"}, "external"),
        ({"config": "openral"}, "sectioned"),
        ({"config": "openral", "arm": "blind"}, "blind"),
    ],
)
def test_the_arm_is_the_arguments_or_else_the_only_one_of_the_settings(arms, arguments, expected):
    assert arms(**arguments) == [expected]


def test_server_moved_is_true_or_false(tmp_path):
    given = {"out": str(tmp_path / "out")}
    assert [_plan(given | {"server_moved": word}).server_moved for word in ("True", "false")] == [
        True,
        False,
    ]
    with pytest.raises(InputError, match="server_moved: expected true or false"):
        _plan(given | {"server_moved": "perhaps"})


def test_oracle_arms_with_others_are_refused(arms):
    with pytest.raises(InputError, match="cannot mix oracle arms"):
        arms(arm="notes,full-oracle")

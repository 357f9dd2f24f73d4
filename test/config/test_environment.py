"""What becomes of the variables in a user's shell."""

import os
from pathlib import Path

import pytest

from sbench_ros.config.environment import check_environment, ignored_variables
from sbench_ros.core.errors import InputError
from sbench_ros.runner.domain import claim_domain
from sbench_ros.world.backends.gl import choose_gl

NETWORK = {
    "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
    "ROS2_EASY_MODE": "127.0.0.1",
    "ROS_LOCALHOST_ONLY": "1",
    "FASTDDS_ENVIRONMENT_FILE": "mine.json",
    "FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA",
    "FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml",
    "FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml",
}
IGNORED = {
    "ROS_STATIC_PEERS": "127.0.0.1",
    "ROS_SUPER_CLIENT": "true",
    "ROS_SECURITY_ENCLAVE_OVERRIDE": "mine",
    "FASTDDS_STATISTICS": "HISTORY_LATENCY_TOPIC",
    "RMW_FASTRTPS_USE_QOS_FROM_XML": "1",
    "RMW_FASTRTPS_PUBLICATION_MODE": "ASYNCHRONOUS",
    "RCL_ASSERT_RMW_ID_MATCHES": "another",
    "RCUTILS_COLORIZED_OUTPUT": "yes",
}
REFUSED = {
    "ROS_DOMAIN_ID": "233",
    "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp",
    "ROS_SECURITY_ENABLE": "true",
    "MUJOCO_GL": "nothing",
}


@pytest.fixture(autouse=True)
def shell(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.chdir(tmp_path)


def graph_environment(discovery):
    domain = claim_domain(fall_back=True)
    with domain.claim:
        return os.environ | domain.environment(discovery)


@pytest.mark.parametrize(("name", "value"), (NETWORK | IGNORED).items())
def test_it_does_not_reach_a_graph_on_loopback(name, value):
    os.environ[name] = value
    assert ignored_variables("localhost") == [name]
    assert graph_environment("localhost")[name] != value


@pytest.mark.parametrize(("name", "value"), REFUSED.items())
def test_it_is_refused_by_name(name, value):
    os.environ[name] = value
    with pytest.raises(InputError, match=name):
        graph_environment("localhost")


@pytest.mark.parametrize(("name", "value"), NETWORK.items())
def test_a_users_network_is_not_overridden_on_a_subnet(name, value):
    os.environ[name] = value
    with pytest.raises(InputError, match=name):
        graph_environment("subnet")


def test_a_profile_in_the_working_folder_is_skipped_or_refused():
    Path("DEFAULT_FASTDDS_PROFILES.xml").touch()
    del os.environ["SKIP_DEFAULT_XML_FILE"]
    assert graph_environment("localhost")["SKIP_DEFAULT_XML_FILE"] == "1"
    with pytest.raises(InputError, match=r"DEFAULT_FASTDDS_PROFILES\.xml"):
        graph_environment("subnet")


def test_a_subnet_keeps_the_static_peers():
    os.environ["ROS_STATIC_PEERS"] = "127.0.0.1"
    environment = graph_environment("subnet")
    assert environment["ROS_STATIC_PEERS"] == "127.0.0.1"
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "SUBNET"


@pytest.mark.parametrize("before", ["localhost", "subnet"])
@pytest.mark.parametrize("discovery", ["localhost", "subnet"])
def test_a_shell_with_the_printed_exports_has_nothing_to_ignore(before, discovery):
    os.environ.update(graph_environment(before))
    check_environment(discovery)
    assert ignored_variables(discovery) == []


def test_the_libraries_of_a_second_ros_are_refused(tmp_path):
    pytest.importorskip("ros_wheels_bootstrapper")
    (tmp_path / "librcl.so").touch()
    os.environ["LD_LIBRARY_PATH"] += f":{tmp_path}"
    with pytest.raises(InputError, match="LD_LIBRARY_PATH"):
        check_environment("localhost")


def test_pyopengl_follows_the_renderer():
    os.environ.update(MUJOCO_GL=" OSMesa", PYOPENGL_PLATFORM="egl")
    assert choose_gl() == os.environ["MUJOCO_GL"] == "osmesa"
    assert "PYOPENGL_PLATFORM" not in os.environ

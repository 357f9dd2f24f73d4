"""The checks of a run's servers, keys and robot, before anything is written."""

import hashlib
import json

from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.agent.settings import SessionSettings, own_planner
from sbench_ros.agent.trial_requests import trial_requests
from sbench_ros.config.credentials import ROLES
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.servers import servers_of
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.memory.arm import Arm
from sbench_ros.memory.arms.notes import Notes
from sbench_ros.world.backends.robot_files import find_robot


def check_graph(config: GraphConfig) -> None:
    """Raise `InputError` unless this machine has the model servers and robot that a graph needs."""
    try:
        _check_agent(config)
        if f"rewards/{config.settings.progress.reward}" in config.extensions:
            config.reasoner(privileged=False).build_reward()
    except ModelError as error:
        raise InputError(str(error)) from None
    if config.settings.world == "molmospaces":
        find_robot(config.settings.robot_dir)


def served_weights(config: GraphConfig) -> dict[str, str]:
    """A hash of the weights that each server in use lists, by the name of its address's setting."""
    agent, found = config.agent, {}
    for role, section in zip(config.endpoints, ROLES, strict=True):
        is_used = (setting := f"{section}.base_url") in servers_of(config.settings)
        if is_used and isinstance(agent, OpenAIAgent) and (served := agent.served(role)):
            listed = json.dumps(served.weights, sort_keys=True)
            found[setting] = hashlib.sha256(listed.encode()).hexdigest()[:16]
    return found


def _check_agent(config: GraphConfig) -> None:
    """Raise `ModelError` if the run's requests could not succeed."""
    agent = config.agent
    if not isinstance(agent, OpenAIAgent) or f"agents/{config.settings.agent}" in config.extensions:
        agent.check()
        return
    requests = trial_requests(
        (
            _trial_arm(config, name)
            for name in config.settings.arm_names
            if not config.why_not_run(name)
        ),
        own_planner(agent),
        config.reasoner(privileged=False).session,
        takes_images=agent.takes_images,
        judges=config.watches,
    )
    agent.check(requests)


def _trial_arm(config: GraphConfig, name: str) -> tuple[type[Arm], SessionSettings]:
    """The arm to try. One with another package's code may write elsewhere, so `notes` stands in."""
    arm, settings = config.reasoner(privileged=False).for_arm(name)
    if f"arms/{name}" not in config.extensions:
        return arm, settings
    stand_in = type(arm.__name__, (Notes,), {"tools": arm.tools})
    return stand_in, settings.model_copy(update={"arm_options": {}})

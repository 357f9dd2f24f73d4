"""The trial of a run's agent and its servers, before anything is written."""

from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.agent.settings import own_planner
from sbench_ros.agent.trial_requests import trial_requests
from sbench_ros.core.plugins import load_plugin
from sbench_ros.memory.arm import Arm
from sbench_ros.memory.arms.notes import Notes
from sbench_ros.runner.plan import Plan


def check_agent(plan: Plan) -> None:
    """Raises `ModelError` if the run's requests could not succeed."""
    agent = plan.agent
    if not isinstance(agent, OpenAIAgent) or f"agents/{plan.settings.agent}" in plan.extensions:
        agent.check()
        return
    requests = trial_requests(
        (_trial_arm(plan, name) for name in plan.settings.arms if not plan.why_not_run(name)),
        own_planner(agent),
        plan.reasoner(privileged=False).session,
        takes_images=agent.takes_images,
        judges=plan.watches,
    )
    agent.check(requests)


def _trial_arm(plan: Plan, name: str) -> type[Arm]:
    """Another package's arm may write to a store outside, so `notes` offers its tools for it."""
    arm: type[Arm] = load_plugin("arms", name)
    if f"arms/{name}" not in plan.extensions:
        return arm
    return type(arm.__name__, (Notes,), {"tools": arm.tools})

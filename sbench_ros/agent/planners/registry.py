"""The planners, by the names that settings give them."""

from sbench_ros.agent.planners.base import Planner
from sbench_ros.agent.planners.ledger import LedgerPlanner
from sbench_ros.agent.planners.plan_first import PlanFirstPlanner
from sbench_ros.agent.planners.stepwise import StepwisePlanner

PLANNERS: dict[str, type[Planner]] = {
    "stepwise": StepwisePlanner,
    "plan-first": PlanFirstPlanner,
    "ledger": LedgerPlanner,
}


def why_no_pictures(planner: type[Planner], *, takes_images: bool) -> str:
    """Why an arm that remembers in pictures can get no score. Empty if the model is shown them."""
    if not takes_images:
        cause, advice = "the agent takes no images", "Use a vision model (--agent openai)"
    elif not planner.shows_pictures:
        cause, advice = "this planner reads only text", "Use --planner stepwise or plan-first"
    else:
        return ""
    return f"The arm's pictures would never be shown, as {cause}. {advice}, or leave the arm out."

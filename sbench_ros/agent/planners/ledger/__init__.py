"""The `ledger` planner, OpenRAL-style: a mission of tasks, each verified from what is in view."""

from sbench_ros.agent.planners.ledger._planner import LedgerPlanner

__all__ = ["LedgerPlanner"]

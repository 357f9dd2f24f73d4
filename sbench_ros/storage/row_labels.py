"""The fields of a row that name its run. They come from run.json, since no bag holds them."""

from collections.abc import Sequence
from pathlib import Path

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.config.settings import WITHOUT_MODEL, Settings
from sbench_ros.scoring.row import Row

_MOST_NAMES = 3


def row_labels(settings: Settings) -> dict[str, str]:
    """The labels by field. None is empty, as grouping a table drops rows with a null key."""
    agent = settings.agent
    return {
        "agent": agent,
        "model": agent if agent in (*WITHOUT_MODEL, *INTERACTIVE) else settings.model.name or agent,
        "planner": agent if settings.is_external or agent == "openral" else settings.planner,
        "suite": _suite_name(settings.episodes),
    }


def labelled(row: Row, labels: dict[str, str]) -> Row:
    """The row with those of the labels that it lacks."""
    return row.model_copy(update={k: v for k, v in labels.items() if getattr(row, k) is None})


def _suite_name(paths: Sequence[str]) -> str:
    """The name for episodes that name no suite: that of their folders or files."""
    names = {Path(path).name or path for path in paths}
    if len(names) > _MOST_NAMES:  # As from a shell's `suite/*.yaml`.
        names = {Path(path).parent.name or "." for path in paths}
    return "+".join(sorted(names)) or "demo"

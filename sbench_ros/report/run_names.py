"""What each run of a report is called: only what sets it apart from the others."""

from collections import Counter
from collections.abc import Callable, Sequence

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.config.settings import Settings
from sbench_ros.storage.stored_run import StoredRun


def planner_of(settings: Settings) -> str:
    """A run's planner. Empty where the agent brings its own."""
    return "" if settings.is_external else settings.planner


def setup_names(runs: Sequence[StoredRun]) -> list[str]:
    """Each run's model and planner, as far as these vary. People and Gymnasium are always named."""
    settings = [run.manifest.settings for run in runs]
    models = [each.model.name or each.agent for each in settings]
    short = [model.rstrip("/").rpartition("/")[2] for model in models]
    if len(set(short)) == len(set(models)):  # No organisation or folder tells two apart.
        models = short
    columns = (models, [planner_of(each) for each in settings])
    varying = [column for column in columns if len(set(column) - {""}) > 1]
    return [
        each.agent if each.agent in INTERACTIVE else " ".join(filter(None, (c[i] for c in varying)))
        for i, each in enumerate(settings)
    ]


def run_names(runs: Sequence[StoredRun]) -> list[str]:
    """Each run's model and planner, and its folder where an arm would still be there twice."""
    names, arms = setup_names(runs), [{row.arm for row in run.rows} for run in runs]
    additions: tuple[Callable[[int], str], ...] = (
        lambda index: runs[index].path.resolve().name,
        lambda index: f"#{index + 1}",
    )
    for addition in additions:
        counts = Counter((name, arm) for name, own in zip(names, arms, strict=True) for arm in own)
        ambiguous = {name for (name, _), count in counts.items() if count > 1}
        names = [
            f"{name} {addition(index)}".strip() if name in ambiguous else name
            for index, name in enumerate(names)
        ]
    return names

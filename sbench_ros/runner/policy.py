"""Completes a run's policy settings: from its server, or from the folder that it resumes.

The default folder is named after the settings as the user gave them, so it is found with no server.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sbench_ros.config.settings import Settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan
from sbench_ros.skills.policy import PolicyError
from sbench_ros.skills.policy_sentences import fill
from sbench_ros.skills.policy_settings import LEARNED, PolicySettings
from sbench_ros.storage.manifest import read_manifest


def recall_policy(plan: Plan) -> None:
    """Fill unset policy settings from the run that is resumed. It contacts nothing."""
    if plan.settings.executor == "vla" and (stored := _stored_policy(plan)):
        adopt_policy(plan, plan.settings.policy.completed_from(stored).model_dump(include=LEARNED))


def adopt_policy(plan: Plan, learned: Mapping[str, Any]) -> None:
    """Put these values into the plan's policy settings."""
    policy = plan.settings.policy.model_copy(update=learned)
    plan.graph.settings = plan.settings.model_copy(update={"policy": policy})


def check_policy(plan: Plan) -> None:
    """Make the trial call, and give a new run what it learns. Raises `InputError`."""
    if plan.settings.executor != "vla":
        return
    settings = with_tried_policy(plan.settings, _first_sentence(plan))
    if not _stored_policy(plan):
        adopt_policy(plan, settings.policy.model_dump(include=LEARNED))


def with_tried_policy(settings: Settings, sentence: str | None) -> Settings:
    """The settings with what a trial call learns. Raises `InputError`."""
    # Every command imports this module, and only a trial needs websockets and msgpack.
    from sbench_ros.skills.policies.trial import try_policy

    with _as_input_error():
        trial = try_policy(settings.policy, settings.chunks, sentence)
    return settings.model_copy(update={"policy": trial.settings})


def check_same_policy(plan: Plan) -> None:
    """Check that a finished run's scores are this policy's, though it needs no server."""
    if plan.settings.executor == "vla":
        from sbench_ros.skills.policies.trial import require_same_server

        with _as_input_error():
            require_same_server(plan.settings.policy)


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise InputError(str(error)) from None


def _stored_policy(plan: Plan) -> PolicySettings | None:
    """The folder's policy, if it has a unit. `check_folder` reports a damaged run.json."""
    try:
        manifest = read_manifest(plan.out)
    except InputError:
        return None
    return manifest.settings.policy if (plan.out / "episodes").exists() else None


def _first_sentence(plan: Plan) -> str | None:
    """The policy's instruction to pick up the first object that a query needs moved."""
    for episode in plan.episodes:
        props = {prop.name: prop for prop in episode.scene_spec.props}
        for query in episode.queries:
            for name in (*query.expect.placed, query.expect.held):
                if name in props:
                    return fill(plan.settings.policy.sentences.pick, props[name], None)
    return None

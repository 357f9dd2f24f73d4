"""Whether a plan may go on in a folder that holds a run, and what differs if it may not."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.loading import load_settings
from sbench_ros.config.servers import POLICY_SERVER, address_of, servers_of
from sbench_ros.config.sources import ASSETS, ROBOT, source_hashes
from sbench_ros.core.errors import InputError
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.growing import GRID, as_far_as_run, lost_rows
from sbench_ros.storage.identity import essential_settings, essential_versions
from sbench_ros.storage.manifest import Manifest, hash_suite
from sbench_ros.storage.planned_run import PlannedRun

# The defaults that runs of format 1 had, for settings that are now unset by default.
_FORMAT_1_DEFAULTS = {"temperature": 0.0, "max_tokens": 1024, "joints": "absolute"}
_NOT_IN_FORMAT_1 = ("policy.name", "close_ups")
_FILES = {ROBOT: "the files in robot_dir", ASSETS: "the objects' model files"}


def has_units(plan: PlannedRun) -> bool:
    return (plan.out / "episodes").exists()


def has_replies(plan: PlannedRun) -> bool:
    return any(plan.out.glob("cache/*/*.json"))


def stored_servers(earlier: Manifest) -> dict[str, str]:
    return earlier.servers if earlier.has_hashes else servers_of(earlier.settings)


def require_same_run(earlier: Manifest, plan: PlannedRun) -> None:
    """Raise `InputError` if the folder's rows or replies could pass for those of an unlike run."""
    changes = list(_changes(earlier, plan)) if has_units(plan) else []
    if has_units(plan) and not (changes or earlier.has_hashes):
        _require_finished(plan)
    moves = [] if plan.server_moved else moved_servers(earlier, plan)
    if not (changes or moves):
        return
    listed = "".join(f"\n  {change}" for change in (*changes, *moves))
    hint = (
        "" if changes else "\nIf it is the same model at a new address or path, add --server-moved."
    )
    raise InputError(f"--out: {plan.out} holds another run; choose a new folder.{listed}{hint}")


def moved_servers(earlier: Manifest, plan: PlannedRun) -> list[str]:
    """A sentence for each server whose answers the folder may hold, and that has a new address."""
    was, now = stored_servers(earlier), plan.manifest.servers
    has_answered = dict.fromkeys(now, has_units(plan) or has_replies(plan))
    has_answered[POLICY_SERVER] = any(plan.out.glob("episodes/*/*/*/queries/*"))
    if has_units(plan) and not earlier.has_hashes:
        # Such a run is only shown, for which a command need not name its servers.
        defaults = load_settings(None, {})
        unnamed = address_of(defaults.model.base_url), address_of(defaults.policy.url)
        now = {key: address for key, address in now.items() if address not in unnamed}
    weights = plan.manifest.weights if has_units(plan) else {}
    return [
        f"{key} was {was[key]}, and is now {now[key]}"
        for key in sorted(now)
        if has_answered[key] and was.get(key, now[key]) != now[key]
    ] + [
        f"{key} now lists other weights for its model"
        for key, listed in sorted(weights.items())
        if earlier.weights.get(key, listed) != listed
    ]


def _require_finished(plan: PlannedRun) -> None:
    if not all((plan.out / unit.path).exists() for job in plan.jobs for unit in job.queries):
        raise InputError(
            f"--out: {plan.out} is an unfinished run of an earlier release, and rows of "
            "today's code cannot join those of another. Choose a new folder, or finish it with "
            "that release. `sbench report` and `sbench replay` still open it."
        )


def _changes(earlier: Manifest, plan: PlannedRun) -> Iterator[str]:
    today = plan.manifest
    if earlier.episodes:
        yield from lost_rows(as_far_as_run(earlier, plan.out), today)
        today = _within(earlier, plan)
    elif not _has_same_episodes(earlier, plan):
        yield "the episodes are not the same"
    yield from _changed_settings(earlier, today)
    versions = _changed(essential_versions(earlier), essential_versions(today), plan)
    for name in versions:
        # A run of format 1 is only shown, so today's simulator does not matter to it.
        if earlier.has_hashes or name in plan.graph.extensions:
            was, now = (run.versions.get(name, "missing") for run in (earlier, today))
            yield f"{name} was {was}, and is now {now}"
    if not earlier.has_hashes:
        return
    # The scorer's hash covers the version, and unlike a row it cannot be a damaged unit's.
    if earlier.sources.get("scorer") != today.sources.get("scorer"):
        for scoring in {row.scoring for row in islice(_stored_rows(plan), 1)} - {SCORING}:
            yield f"the scoring version was {scoring}, and is now {SCORING}"
    if earlier.prompts_hash != today.prompts_hash:
        yield "the prompts are not the same"
    for part in _changed(earlier.sources, today.sources, plan):
        yield f"{_FILES[part]} have changed" if part in _FILES else f"our code has changed: {part}"


def _within(earlier: Manifest, plan: PlannedRun) -> Manifest:
    """Today's run.json, had the plan only the earlier run's arms, repeats and episodes."""
    grid = {name: getattr(earlier.settings, name) for name in GRID}
    settings = plan.settings.model_copy(update=grid)
    changes = {"settings": settings, "prompts_hash": GraphConfig(settings).prompts_hash}
    if ASSETS in plan.manifest.sources:
        episodes = [e for e in plan.episodes if e.meta.episode in earlier.episodes]
        changes["sources"] = source_hashes(plan.settings, episodes)
    return plan.manifest.model_copy(update=changes)


def _has_same_episodes(earlier: Manifest, plan: PlannedRun) -> bool:
    if earlier.has_hashes:
        return earlier.suite_hash == plan.manifest.suite_hash
    # A run of format 1 is only shown, so it keeps the default budgets that it had.
    budgets = {(row.episode, row.query): row.budget for row in _stored_rows(plan)}
    planned = {(e.meta.episode, query.id) for e in plan.episodes for query in e.queries}
    is_unfinished = budgets.keys() < planned  # It is refused for that.
    return is_unfinished or earlier.suite_hash == hash_suite(plan.episodes, budgets)


def _stored_rows(plan: PlannedRun) -> Iterator[Row]:
    for verdict in plan.out.glob("episodes/*/*/*/queries/*/verdict.json"):
        with suppress(OSError, ValueError):
            yield Row.model_validate_json(verdict.read_bytes())


def _changed(was: Mapping[str, str], now: Mapping[str, str], plan: PlannedRun) -> Iterator[str]:
    """Yield the names in `now` that had another value.

    An arm that has only ever failed may be mended without losing the other arms' rows.
    """
    for key in now:
        group, _, name = key.partition("/")
        is_used = group != "arms" or any(plan.out.glob(f"episodes/*/{name}"))
        if is_used and was.get(key) != now[key]:
            yield key


def _changed_settings(earlier: Manifest, today: Manifest) -> Iterator[str]:
    old = essential_settings(earlier)
    new = essential_settings(today.model_copy(update={"format": earlier.format}))
    has_one_executor = old["executor"] == new["executor"]  # Else only one may have a policy.
    for key in (key for key in new | old if has_one_executor or not key.startswith("policy.")):
        was, now = old.get(key), new.get(key)
        if was != now and (earlier.has_hashes or not _is_change_of_default(key, was, now)):
            yield f"{key} was {json.dumps(was)}, and is now {json.dumps(now)}"


def _is_change_of_default(key: str, was: Any, now: Any) -> bool:
    """Whether the command that made a run of format 1 would give this difference today."""
    is_unset = now is None and was == _FORMAT_1_DEFAULTS.get(key.rpartition(".")[2])
    return is_unset or key in _NOT_IN_FORMAT_1

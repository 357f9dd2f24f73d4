"""All that can change a run's rows, so that a report can say how its runs differ."""

import json
from collections.abc import Mapping, Sequence

from sbench_ros.agent.baselines.external import INTERACTIVE
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.storage.identity import essential_settings
from sbench_ros.storage.resuming import stored_servers
from sbench_ros.storage.stored_run import StoredRun

OF_EPISODES = ("episodes", "limit", "hash of assets")
# What several runs are meant to differ in. Their arms and repeats show in the tables.
_COMPARED = ("agent", "planner", "model.name", "arms", "repeats")
# What holds for any agent, even one without our arms, models and planners.
_OF_THE_TASK = (
    *("episodes", "perception", "executor", "world", "clock", "navigation", "room_labels"),
    *("close_ups", "passing_views", "wrist_camera", "hash of assets", "hash of world"),
    *("hash of skills", "hash of scorer", "version of mujoco"),
)


def facts_of(run: StoredRun) -> dict[str, str]:
    """A run's settings, hashes and versions by name."""
    manifest = run.manifest
    settings = essential_settings(manifest).items()
    facts = {key: v if isinstance(v, str) else json.dumps(v) for key, v in settings}
    facts["perception"] = ", ".join(sorted({row.perception for row in run.rows}))
    for spec in manifest.settings.arms:
        facts[f"arm {spec.name}"] = json.dumps(spec.model_dump(), ensure_ascii=False)
    facts |= {"episodes": manifest.suite_hash[:8]}
    # The hash covers a planner's and an arm's own templates too, so it is judged among equals.
    owners = [
        manifest.settings.agent,
        manifest.settings.planner,
        *sorted(manifest.settings.arm_names),
    ]
    facts[f"prompts of {', '.join(owners)}"] = manifest.prompts_hash[:8]
    facts["run format"] = str(manifest.format)
    facts |= {f"hash of {part}": digest[:8] for part, digest in manifest.sources.items()}
    # Two models are expected to have two servers, but one name at two addresses may be two models.
    for setting, address in stored_servers(manifest).items():
        name = getattr(getattr(manifest.settings, setting.partition(".")[0], None), "name", "")
        facts[f"{setting} of {name}" if name else setting] = address
    facts |= {f"version of {name}": version for name, version in manifest.versions.items()}
    if manifest.settings.agent in INTERACTIVE:
        facts = {key: value for key, value in facts.items() if key in _OF_THE_TASK}
    return {key: without_url_secrets(value) for key, value in facts.items()}


def differing(runs: Sequence[Mapping[str, str]]) -> list[str]:
    """The names of the facts in which runs differ, but for those that are meant to."""

    def differs(key: str) -> bool:
        having = [facts for facts in runs if key in facts]
        role, _, setting = key.partition(".")
        # What a role only inherits from the model is not a second difference.
        is_inherited = role in ("writer", "judge") and all(
            facts[key] == facts.get(f"model.{setting}") for facts in having
        )
        return len({facts[key] for facts in having}) > 1 and not is_inherited

    keys = dict.fromkeys(key for facts in runs for key in facts)
    return [key for key in keys if key not in _COMPARED and differs(key)]

"""All that can change a run's rows, so that a report can say how its runs differ."""

import json

from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report.run_names import PLAYERS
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
    """A run's settings, hashes and versions by name, but for those that are meant to differ."""
    manifest = run.manifest
    settings = essential_settings(manifest).items()
    facts = {key: v if isinstance(v, str) else json.dumps(v) for key, v in settings}
    for role in ("writer", "judge"):
        for key in [key for key in facts if key.startswith("model.")]:
            # What a role only inherits from the model is not a second difference.
            if facts.get(own := key.replace("model", role, 1)) == facts[key]:
                facts[own] = "as the model's"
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
    if manifest.settings.agent in PLAYERS:
        facts = {key: value for key, value in facts.items() if key in _OF_THE_TASK}
    return {key: without_url_secrets(value) for key, value in facts.items() if key not in _COMPARED}

"""A run's identity: all that can change its rows. It names the default folder."""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from sbench_ros.agent.llm.endpoint import TRANSPORT
from sbench_ros.config.credentials import ROLES
from sbench_ros.config.settings import Settings
from sbench_ros.core.errors import InputError
from sbench_ros.skills.policy_settings import TRANSPORT as POLICY_TRANSPORT
from sbench_ros.storage.manifest import MANIFEST, Manifest, read_manifest

_RUNS = Path("runs")
# These say how to reach things and cannot change a result, so a resumed run may change them.
# Addresses are compared apart, as `Manifest.servers`.
_INCIDENTAL: dict[str, Any] = dict.fromkeys(
    ("episodes", "discovery", "jobs", "bags", "cache"), True
)
_INCIDENTAL |= dict.fromkeys(("prices", "max_cost"), True)
_INCIDENTAL |= dict.fromkeys(("external_wait_s", "external_silence_s"), True)
_INCIDENTAL |= {role: {"base_url", *TRANSPORT} for role in ROLES}
_INCIDENTAL |= {"policy": POLICY_TRANSPORT}


def essentials(settings: Settings) -> dict[str, Any]:
    """The settings that results depend on."""
    values = settings.model_dump(mode="json", exclude=_INCIDENTAL)
    if settings.executor != "vla":
        del values["policy"]
    return values


def essential_settings(manifest: Manifest) -> dict[str, Any]:
    """A run's essential settings, by dotted name."""
    values = dict(_flat(essentials(manifest.settings)))
    if manifest.has_hashes:
        del values["robot_dir"]  # Its files are among the sources, so the folder may move.
    return values


def essential_versions(manifest: Manifest) -> dict[str, str]:
    """The versions of the simulator, and of the other packages' code that makes the run's rows."""
    settings = manifest.settings
    is_used = {
        "mujoco": True,
        "molmo-spaces": settings.world == "molmospaces",
        "openral-reasoner": settings.agent == "openral",
    }
    # An extension is listed as GROUP/NAME.
    return {name: v for name, v in manifest.versions.items() if is_used.get(name, "/" in name)}


def default_folder(name: str, manifest: Manifest, *, server_moved: bool) -> Path:
    """The folder under runs/ that has this identity, or else a new one. Raises `InputError`.

    A run keeps its folder when its server moves, so it is found by its run.json.
    """
    alike = dict(_alike_but_for_servers(name, manifest))
    if server_moved and len(alike) > 1:
        listed = "".join(
            f"\n  {path}: {', '.join(dict.fromkeys(run.servers.values()))}"
            for path, run in alike.items()
        )
        raise InputError(f"--server-moved: several runs could be meant; give one to --out.{listed}")
    for path, run in alike.items():
        if server_moved or manifest.servers.items() <= run.servers.items():
            return path
    whole = json.dumps([_without_servers(manifest), manifest.servers], sort_keys=True)
    first = f"{name}-{hashlib.sha256(whole.encode()).hexdigest()[:8]}"
    names = itertools.chain([first], (f"{first}-{number}" for number in itertools.count(2)))
    return next(_RUNS / each for each in names if _RUNS / each not in alike)


def default_matrix_folder(name: str, cell: Manifest) -> Path:
    """The folder under runs/ of a matrix, named so that it stays when models or planners change."""
    varied = (*ROLES, "planner")
    settings = {k: v for k, v in essential_settings(cell).items() if k.split(".")[0] not in varied}
    shared = [cell.suite_hash, cell.sources, settings, essential_versions(cell)]
    digest = hashlib.sha256(json.dumps(shared, sort_keys=True).encode()).hexdigest()
    return _RUNS / f"{name}-matrix-{digest[:8]}"


def _alike_but_for_servers(name: str, manifest: Manifest) -> Iterator[tuple[Path, Manifest]]:
    pattern = re.compile(re.escape(name) + r"-[0-9a-f]{8}(-\d+)?")
    for path in sorted(_RUNS.glob(f"*/{MANIFEST}")):
        if pattern.fullmatch(path.parent.name):
            with suppress(InputError):
                run = read_manifest(path.parent)
                if _without_servers(run) == _without_servers(_as_learned(manifest, run)):
                    yield path.parent, run


def _as_learned(manifest: Manifest, run: Manifest) -> Manifest:
    """Fill the manifest's unset policy settings from what the run's trial call learned."""
    policy = manifest.settings.policy.completed_from(run.settings.policy)
    settings = manifest.settings.model_copy(update={"policy": policy})
    return manifest.model_copy(update={"settings": settings})


def _without_servers(manifest: Manifest) -> list[object]:
    hashes = [manifest.suite_hash, manifest.prompts_hash, manifest.sources]
    return [*hashes, essential_settings(manifest), essential_versions(manifest)]


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict) and key != "extra_body":
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value

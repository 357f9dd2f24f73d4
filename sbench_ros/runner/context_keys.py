"""The keys of a context's recording and of an arm's memory: hashes of all that they depend on."""

import hashlib
import json
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sbench_ros.agent.settings import model_names
from sbench_ros.config.model_files import hash_model_files
from sbench_ros.config.sources import ARMS, ROBOT
from sbench_ros.core.templates import prompts_hash
from sbench_ros.episodes.unit import Unit
from sbench_ros.runner.plan import Plan
from sbench_ros.world.backends.gl import renderer_settings

_WORLD_PARTS = ("world", "skills", "episodes", "harness", ROBOT)
_AGENT_PARTS = ("memory", "agent", "tools", "scorer")
_UNSAID: dict[str, Any] = {"text": "", "means": None, "speaker": "", "day": 0, "time": ""}
_SESSION = {"frame_budget", "memory_cap", "ids_in_notes", "perception"}


class ContextKeys:
    """A plan's keys. Each is empty where the entry may not be shared."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._manifest = plan, plan.manifest
        self._recordings: dict[str, str] = {}
        self._models: dict[str, str] = {}

    def recording(self, context: Unit) -> str:
        """It leaves out words and times, which the director gives. So twins may share one."""
        if self._plan.settings.cache == "none":
            return ""
        if (episode := context.meta.episode) not in self._recordings:
            assert context.context
            scene, start = context.scene_spec, context.start
            steps = (replace(step, **_UNSAID) for step in context.context.steps)
            files = [scene.layout.scene, *(asset.file for asset in scene.assets)]
            models = [self._model_hash(file) for file in files if file]
            parts = [asdict(scene), *map(asdict, start), *map(asdict, steps)]
            self._recordings[episode] = _hash(self._world, parts, models)
        return self._recordings[episode]

    def memory(self, context: Unit) -> str:
        """Only for our own arms and agents: no hash can cover all that another's code reads."""
        graph = self._plan.graph
        if self._plan.settings.cache != "all" or graph.is_external:
            return ""
        spec = self._plan.settings.arm_choices.spec(context.arm)
        if spec.use not in ARMS or f"agents/{graph.settings.agent}" in graph.extensions:
            return ""
        sources, writer = self._manifest.sources, self._writer if ARMS[spec.use][1] else []
        if writer is None:
            return ""
        return _hash(
            self.recording(context),
            context.model_dump(mode="json", exclude={"prices"}),
            [spec.use, spec.options],
            [sources.get(part) for part in (*_AGENT_PARTS, f"arms/{spec.name}")],
            graph.extensions.get(f"arms/{spec.name}"),
            prompts_hash(spec.use, "extras"),
            graph.reasoner(privileged=context.privileged).session.model_dump(include=_SESSION),
            graph.agent.takes_images,
            writer,
        )

    def waits_for_model(self, context: Unit) -> bool:
        """Whether a context may take long, as a model or an external agent writes its memory."""
        graph = self._plan.graph
        use = self._plan.settings.arm_choices.spec(context.arm).use
        has_writer = use not in ARMS or ARMS[use][1]
        return graph.is_external or (has_writer and graph.prices is not None)

    @cached_property
    def _writer(self) -> object:
        """None if it cannot be told from another model."""
        graph = self._plan.graph
        names = model_names(graph.agent, "writer")
        is_known = names.shared or graph.agent.identity is None
        return [graph.settings.agent, graph.settings.seed, names] if is_known else None

    @cached_property
    def _world(self) -> object:
        manifest, world = self._manifest, self._plan.graph.world
        libraries = ["mujoco", "numpy", "pillow", "rclpy", "ros-rclpy"]
        libraries += ["molmo-spaces"] if world.world == "molmospaces" else []
        return [
            world.model_dump(exclude={"clock", "glimpses", "robot_dir"}),
            [manifest.sources.get(part) for part in _WORLD_PARTS],
            [manifest.versions.get(library) for library in libraries],
            self._plan.renderers or [renderer_settings()],
        ]

    def _model_hash(self, file: str) -> str:
        if file not in self._models:
            self._models[file] = hash_model_files(Path(file))
        return self._models[file]


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()

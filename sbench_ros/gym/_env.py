"""The environment: a client of the same graph that `sbench run` starts."""

import os
import time
import uuid
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sbench_ros.agent.baselines.external import GYM
from sbench_ros.agent.turn import Turn
from sbench_ros.config.settings import MOST_REPEATS
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.gym._actions import action_space, parse_action
from sbench_ros.gym._observations import Data, image_of, observation, observation_space
from sbench_ros.interactive.planning import interactive_plan
from sbench_ros.interactive.run import InteractiveRun
from sbench_ros.runner.plan import Plan

StrPath = str | os.PathLike[str]

_VERDICT = {"query", "twin", "family", "success", "cause", "faults", "outcome", "skills"}


class MemoryEnv(gymnasium.Env[Data, Any]):
    """A suite's queries, each as one Gymnasium episode. docs/gymnasium.md describes it.

    Args:
        suite: A named suite, an episode file or a folder, or a list of those.
        out: The run folder. By default it is a new one under runs/.
        arm: The name of the agent's memory in the rows.
        config: A settings file, or a preset's name.
        render_mode: With "rgb_array", `render` gives the robot's view.
        settings: Keys of a settings file, such as `perception` and `limit`.

    Raises:
        InputError: The suite, the folder or a setting is wrong.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        suite: StrPath | Sequence[StrPath] | None = None,
        *,
        out: StrPath | None = None,
        arm: str = GYM,
        config: StrPath | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(unknown("render_mode", str(render_mode), ["rgb_array"]))
        self.render_mode = render_mode
        self.action_space, self.observation_space = action_space(), observation_space()
        paths = [suite] if isinstance(suite, str | os.PathLike) else suite
        flags = settings | {"episodes": paths and [os.fspath(path) for path in paths]}
        given = {"suite": flags["episodes"], "arm": arm, "config": config and os.fspath(config)}
        arguments = ", ".join(f"{key}={value!r}" for key, value in (given | settings).items())
        self._command = f"gymnasium.make('sbench_ros/Memory-v0', {arguments})"
        fresh = f"runs/{GYM}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self._first_folder = Path(out or fresh).expanduser().resolve()
        self._arguments = arm, Path(config).expanduser() if config else None, flags
        self._folders = 1
        self._plan = self._plan_for(self._first_folder)
        self._run: InteractiveRun | None = None
        self._close_run: Callable[[], object] = lambda: None
        self._due: list[tuple[str, str]] = []  # The queries of this pass that have had no step.
        self._query = "", ""
        self._turn: Turn | None = None

    @property
    def folder(self) -> Path:
        """The run folder that rows go to."""
        return self._plan.out

    @property
    def queries(self) -> list[tuple[str, str]]:
        """The episode and the id of each query."""
        return [(e.meta.episode, query.id) for e in self._plan.episodes for query in e.queries]

    def reset(self, *, seed: int | None = None, options: Data | None = None) -> tuple[Data, Data]:
        """Begin the next query of a shuffled pass, or the one in `options["query"]`."""
        chosen = self._chosen(options or {})
        super().reset(seed=seed)
        if self._run:
            self._run.leave_query()
        if seed is not None or not self._due:
            self._due = self._shuffled()
        if not chosen:  # If it is left without a step, it comes again at the end of the pass.
            self._due.insert(0, chosen := self._due.pop())
        episode, query = self._query = chosen
        run, repeat = self._run_with_room(episode, query)
        context = run.context(episode, repeat)
        turn = run.begin(episode, repeat, query)
        assert isinstance(turn, Turn)
        self._turn = turn
        return observation(turn, context), {}

    def step(self, action: Any) -> tuple[Data, float, bool, bool, Data]:
        """Run one skill, or answer the request. The reward is 1 for a query that has succeeded."""
        if not (self._turn and self._run and self._run.is_in_query):
            raise ResetNeeded("no query is in progress; call reset()")
        result = self._run.act(parse_action(action, self._turn))
        with suppress(ValueError):
            self._due.remove(self._query)
        if isinstance(result, Turn):
            self._turn = result
            return observation(result), 0.0, False, False, {}
        # Gymnasium's wrappers keep their statistics under the key "episode".
        info = {"episode_id": result.episode} | result.model_dump(include=_VERDICT)
        return observation(self._turn), float(bool(result.success)), True, False, info

    def render(self) -> NDArray[np.uint8] | None:
        return image_of(self._turn) if self.render_mode and self._turn else None

    def close(self) -> None:
        """Stop the graph, and write the folder's report."""
        self._close_run()

    def _chosen(self, options: Data) -> tuple[str, str] | None:
        for name in options.keys() - {"query"}:
            raise InputError(unknown("option", name, ["query"]))
        if (chosen := options.get("query")) is None:
            return None
        with suppress(TypeError):
            if tuple(chosen) in self.queries:
                return chosen[0], chosen[1]
        raise InputError(f"query: {chosen!r} is not in `queries`, which has {self.queries[0]}")

    def _shuffled(self) -> list[tuple[str, str]]:
        """Each query once. Those of an episode stay together, so its context is read once."""
        episodes, order = self._plan.episodes, self.np_random.permutation
        return [
            (episodes[e].meta.episode, episodes[e].queries[q].id)
            for e in order(len(episodes))
            for q in order(len(episodes[e].queries))
        ]

    def _run_with_room(self, episode: str, query: str) -> tuple[InteractiveRun, int]:
        """The run, and the query's first repeat without a row. A full folder gets a successor."""
        while True:
            if self._run and not self._run.is_open:
                self._move_to(self.folder)
            if not (run := self._run):
                run = self._run = InteractiveRun(self._plan, self._command)
                self._close_run = weakref.finalize(self, _close, run)  # Also at the program's end.
            taken = {row.repeat for row in run.rows if (row.episode, row.query) == (episode, query)}
            if free := set(range(MOST_REPEATS)) - taken:
                return run, min(free)
            self._folders += 1
            self._move_to(Path(f"{self._first_folder}-{self._folders}"))

    def _move_to(self, folder: Path) -> None:
        self._close_run()
        self._run, self._plan = None, self._plan_for(folder)

    def _plan_for(self, folder: Path) -> Plan:
        arm, config, flags = self._arguments
        return interactive_plan(GYM, arm, config, folder, flags)


def _close(run: InteractiveRun) -> None:
    with closing(run):
        run.leave_query()

"""What a run will do: its episodes and units, worked out before anything starts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.settings import Settings
from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold
from sbench_ros.episodes.life.suites import LIVES, load_lives
from sbench_ros.episodes.named_suites import NAMES, named_folder
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.subset import Subset, choose_subset
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.unit import Timeouts, Unit
from sbench_ros.storage.identity import default_folder
from sbench_ros.storage.manifest import Manifest, new_manifest
from sbench_ros.storage.planned_run import Job
from sbench_ros.storage.shared_cache import REPLIES, cache_folder
from sbench_ros.world.backends.molmospaces import check_install


class Plan:
    """The jobs of a run, and its folder. Building one raises `InputError` for a wrong episode.

    With `server_moved`, the user vouches that a server at a new address is the same server.
    """

    def __init__(self, settings: Settings, out: Path | None, *, server_moved: bool = False) -> None:
        self.graph = GraphConfig(settings)
        self.server_moved = server_moved
        self.renderers: list[dict[str, str]] = []  # Those of a cluster's nodes.
        self.weights: dict[str, str] = {}  # By role, once the servers have been asked.
        paths = [Path(path) for path in settings.episodes] or [share_folder() / "examples"]
        suite = load_suites(paths, settings.world, settings.limit)
        self.episodes = choose_subset(suite, settings.limit)
        lives = _named_lives(paths)  # Of these, only some may have been generated.
        size = sum(episode.meta.suite not in lives for episode in suite)
        size += sum(2 * LIVES[name].houses for name in lives)
        self.subset = None if len(self.episodes) == size else Subset(len(self.episodes), size)
        self._manifest = new_manifest(self.graph, self.episodes, self.subset)
        name = paths[0].resolve().stem if settings.episodes else "demo"
        self.out = out or default_folder(name, self._manifest, server_moved=server_moved)
        self.graph.out = self.out
        self.graph.shared_replies = cache_folder() / REPLIES if settings.cache == "all" else None
        if self.graph.perception == "camera" and any(e.meta.text_only for e in self.episodes):
            cause = "has stand-in shapes, which no camera can tell apart; use --perception detector"
            raise InputError(f"{paths[0]} {cause}")
        # Privileged arms come last, so that the graph is restarted only once.
        self.jobs = sorted(
            self._jobs(range(settings.repeats)), key=lambda job: job.context.privileged
        )

    @property
    def settings(self) -> Settings:
        return self.graph.settings

    @property
    def manifest(self) -> Manifest:
        """The run.json that a new folder would get, but for its command."""
        # Trial calls complete it after the rest has been hashed.
        learned = {"settings": self.settings, "weights": self.weights}
        return self._manifest.model_copy(update=learned)

    def add_repeat(self) -> list[Job]:
        """Plan one more repeat of everything, and return its jobs."""
        repeats = self.settings.repeats
        self.graph.settings = self.settings.model_copy(update={"repeats": repeats + 1})
        self.jobs += (added := list(self._jobs([repeats])))
        return added

    def _jobs(self, repeats: Iterable[int]) -> Iterator[Job]:
        settings, graph = self.settings, self.graph
        timeouts = Timeouts(
            to_appear_s=settings.external_wait_s, to_act_s=settings.external_silence_s
        )
        for episode, repeat, arm in product(self.episodes, repeats, settings.arm_names):
            unit = Unit(
                meta=episode.meta,
                arm=arm,
                repeat=repeat,
                perception=graph.perception,
                privileged=graph.arm(arm).privileged or settings.done_mode == "oracle",
                prices=graph.prices,
                external=timeouts if graph.is_external else None,
                scene_spec=episode.scene_spec,
            )
            queries = (
                unit.model_copy(update={"query": query, "meta": episode.meta.of_query(query)})
                for query in episode.queries
            )
            context = unit.model_copy(update={"context": episode.context})
            yield Job(context, tuple(queries), graph.why_not_run(arm))


def load_suites(
    paths: Sequence[Path | str], world: str, limit: int | None = None
) -> Sequence[ResolvedEpisode]:
    """The episodes of files, folders and named suites. Raises `InputError`.

    Named lives take long to generate, so with a `limit` only enough of each suite are.
    """
    if world == "molmospaces":
        check_install()
    lives = _named_lives(paths)
    with ExitStack() as stack:
        folders = [_find_suite(Path(path), stack) for path in paths if str(path) not in lives]
        episodes = load_suite(folders, world)
    ids = {fold(episode.meta.episode) for episode in episodes}
    for name in lives:
        episodes += (named := load_lives(name, world, limit))
        if twice := sorted(ids & {episode.meta.episode for episode in named}):
            raise InputError(f"duplicate id: {name} has {twice[0]}, and so has one of the files")
    return episodes


def _named_lives(paths: Iterable[Path | str]) -> list[str]:
    return [
        name for name in dict.fromkeys(map(str, paths)) if name in LIVES and not Path(name).exists()
    ]


def _find_suite(path: Path, stack: ExitStack) -> Path:
    """Resolve a named suite to its folder, unless a local folder has that name."""
    if str(path) not in NAMES or path.exists():
        return path
    is_demo = str(path) == "demo"
    return share_folder() / "examples" if is_demo else stack.enter_context(named_folder(str(path)))

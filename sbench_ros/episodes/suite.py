"""Loads episode files and folders, and settles what twins share: budgets and one compiled model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sbench_ros.core.document import Document, Place, Problem, read_document
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import parse
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes.compiler import CompiledEpisode, compile_episode
from sbench_ros.episodes.resolved import ResolvedEpisode, ResolvedQuery
from sbench_ros.episodes.schema import Episode
from sbench_ros.world.layout import FORMER_NAMING, NAMING

_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class _File:
    path: Path
    document: Document
    compiled: CompiledEpisode

    @property
    def episode(self) -> ResolvedEpisode:
        return self.compiled.episode

    def error(self, place: Place, cause: str) -> InputError:
        return InputError(self.document.describe(place, cause))


def load_suite(paths: Sequence[Path], world: str = "builtin") -> list[ResolvedEpisode]:
    """Every episode in the files and folders, with twins side by side. Raises `InputError`."""
    files: dict[str, _File] = {}
    errors = []
    for path in {path.resolve(): path for path in _episode_files(paths)}.values():
        try:
            file = _load(path, world)
            first = files.setdefault(fold(file.episode.meta.episode), file)
            if first is not file:
                raise file.error(("id",), f"duplicate id: {first.path} has it too")
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(errors))

    return _paired(files, world)


def paired_episodes(compiled: Iterable[CompiledEpisode]) -> list[ResolvedEpisode]:
    """What `load_suite` would give for these episodes, which have no files."""
    files = {fold(c.episode.meta.episode): _File(Path(), Document(""), c) for c in compiled}
    return _paired(files, "builtin")


def _paired(files: dict[str, _File], world: str) -> list[ResolvedEpisode]:
    episodes: dict[str, ResolvedEpisode] = {}
    for file in files.values():
        twin = _find_twin(file, files, world)
        sides = _named_alike(file, twin, world) if twin else (file, None)
        episode = episodes[fold(file.episode.meta.episode)] = _pair(*sides)
        if twin and fold(episode.meta.twin or "") in files:
            episodes.setdefault(fold(twin.episode.meta.episode), twin.episode)
    return list(episodes.values())


def _episode_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            found = [p for p in path.iterdir() if _is_episode(p)]
            if not found:
                raise InputError(f"{path}: no .yaml, .yml or .json file in this folder")
            yield from sorted(found, key=lambda file: (file.stem, file.suffix))
        elif path.exists():
            yield path
        elif path.parent.is_dir() and (beside := [p.name for p in path.parent.iterdir()]):
            raise InputError(f"{path}: {unknown('file', path.name, beside).split(' Valid:')[0]}")
        else:
            raise InputError(f"{path}: no such file or folder")


def _is_episode(path: Path) -> bool:
    """Whether a file is an episode, and not hidden, or a scene's metadata or categories."""
    is_other = path.name.startswith(".") or path.stem.endswith(("_metadata", "categories"))
    return path.suffix.lower() in _SUFFIXES and not is_other


def _load(path: Path, world: str, twins_naming: int | None = None) -> _File:
    document = read_document(path, hyphens_differ=True)
    try:
        episode = parse(Episode, document)
        return _File(path, document, compile_episode(episode, path.parent, world, twins_naming))
    except Problem as problem:
        raise InputError(document.describe(problem.place, str(problem))) from None


def _find_twin(file: _File, files: dict[str, _File], world: str) -> _File | None:
    """Find the twin in the suite, or else beside the file, so that budgets stay the same."""
    name = file.episode.meta.twin
    if name is None:
        return None
    if fold(name) in files:
        return files[fold(name)]
    beside = (file.path.with_name(name + suffix) for suffix in _SUFFIXES)
    twins = (_load(path, world) for path in beside if path.is_file())
    return next((twin for twin in twins if fold(twin.episode.meta.episode) == fold(name)), None)


def _named_alike(file: _File, twin: _File, world: str) -> tuple[_File, _File]:
    """Twins share a house, and so its names: the former ones, if those serve both."""
    if file.episode.scene_spec.layout.naming == twin.episode.scene_spec.layout.naming:
        return file, twin
    try:
        return _load(file.path, world, FORMER_NAMING), _load(twin.path, world, FORMER_NAMING)
    except InputError:
        return _load(file.path, world, NAMING), _load(twin.path, world, NAMING)


def _pair(file: _File, twin: _File | None) -> ResolvedEpisode:
    episode = file.episode
    if twin is None:
        return episode
    other = twin.episode
    if fold(other.meta.twin or "") != fold(episode.meta.episode):
        named = f"names {other.meta.twin!r} as its twin" if other.meta.twin else "names no twin"
        raise file.error(("twin",), f"twins name each other, but {twin.path} {named}")
    if other.scene_spec.layout != episode.scene_spec.layout:
        raise file.error(("house",), f"twins share a house, but {twin.path} has another")
    own, twins = episode.scene_spec, other.scene_spec
    specs = tuple(sorted({*own.props, *twins.props}))
    assets = tuple(sorted({*own.assets, *twins.assets}, key=lambda asset: asset.prop))
    if len({*specs, *(asset.prop for asset in assets)}) < len(specs) + len(assets):
        raise file.error(("objects",), f"{twin.path} gives one of these names another model")
    further = {*own.further_kinds, *twins.further_kinds}
    if plain := further & {prop.kind for prop in own.props} - {*own.further_kinds}:
        raise file.error(("stand_ins",), f"{min(plain)!r} is no stand-in in {twin.path}")
    queries = tuple(_share_budget(query, i, file, twin) for i, query in enumerate(episode.queries))
    meta = replace(episode.meta, twin=other.meta.episode)
    scene_spec = replace(own, props=specs, assets=assets, further_kinds=tuple(sorted(further)))
    return replace(episode, meta=meta, scene_spec=scene_spec, queries=queries)


def _share_budget(query: ResolvedQuery, index: int, file: _File, twin: _File) -> ResolvedQuery:
    stated = {side.compiled.stated_budgets.get(query.id, 0) for side in (file, twin)} - {0}
    if len(stated) > 1:
        cause = f"twins have equal budgets, but {twin.path} gives another"
        raise file.error(("queries", index, "budget"), cause)
    defaults = [query.budget, *(q.budget for q in twin.episode.queries if q.id == query.id)]
    return replace(query, budget=max(stated or defaults))

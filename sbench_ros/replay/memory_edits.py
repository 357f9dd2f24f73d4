"""Reads a memory that the user has edited."""

from pathlib import Path

from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.settings import Settings
from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.core.errors import InputError
from sbench_ros.core.files import decode, read_bytes
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory.arms.sectioned import Sectioned
from sbench_ros.memory.arms.sectioned.store import FILE, MemoryStore
from sbench_ros.storage.memory_files import read_entries

_HEADER = "memory.json"  # The session's count of subgoals, and no part of the arm.
_TEXT = (".txt", ".md", ".json")


def arm_files(folder: Path) -> list[MemoryFile]:
    """Read an arm's files from a folder, without those that editors leave there."""
    paths = (p for p in sorted(folder.iterdir()) if p.is_file() and p.name != _HEADER)
    return [_file(p, p.name) for p in paths if not p.name.startswith(".") and p.name[-1] != "~"]


def read_edit(path: Path, unit: Unit, settings: Settings, context: Path) -> list[MemoryFile]:
    """Read an edited memory: a folder, or an arm's only file. Raises `InputError` if unsound."""
    if not path.exists():
        raise InputError(f"--memory: {path}: there is no such file or folder")
    names = [name for name in read_entries(context) if name != _HEADER]
    if not path.is_dir() and len(names) != 1:
        listed = ", ".join(names) or "no files"
        raise InputError(f"--memory: {unit.arm} keeps {listed}, so give a whole folder")
    files = arm_files(path) if path.is_dir() else [_file(path, names[0])]
    rooms = tuple(unit.scene_spec.layout.room_named)
    arm, session = GraphConfig(settings).reasoner(privileged=False).for_arm(unit.arm)
    caller = ToolCaller(SchemaFiller(), lambda call: None)
    memory = MemoryManager(arm, caller, session, lambda event: None, takes_images=True, rooms=rooms)
    try:
        memory.load_arm({file.name: file.data for file in files})
        memory.arm.read()
        if issubclass(arm, Sectioned):
            MemoryStore.read(path / FILE, by_hand=True)
    except KeyError as error:
        raise InputError(f"--memory: {path} lacks {error}, which {unit.arm} needs") from None
    except Exception as error:  # The arm may be anyone's.
        raise InputError(f"--memory: {unit.arm} cannot load {path}: {error}") from None
    finally:
        memory.close()
    return files


def _file(path: Path, name: str) -> MemoryFile:
    data = read_bytes(path)
    return MemoryFile(name, decode(data, str(path)).encode() if name.endswith(_TEXT) else data)

"""The hash of a MuJoCo model with the meshes, textures and other files that it names."""

import re
from pathlib import Path

from sbench_ros.config.sources import hash_files
from sbench_ros.core.files import read_bytes

_FILE = re.compile(r"""\bfile\w*\s*=\s*["']([^"']+)""")
_FOLDER = re.compile(r"""\b(?:mesh|texture|asset)dir\s*=\s*["']([^"']+)""")


def hash_model_files(model: Path) -> str:
    """Any file that a name could mean counts. Raises `InputError`."""
    files, due, folders = {str(model): model}, [model], {model.parent}
    for path in due:
        text = read_bytes(path).decode(errors="replace") if path.suffix.lower() == ".xml" else ""
        folders |= {path.parent, *(model.parent / name for name in _FOLDER.findall(text))}
        for found in (folder / name for name in _FILE.findall(text) for folder in folders):
            if found.is_file() and (name := str(found.resolve())) not in files:
                files[name] = found
                due.append(found)
    return hash_files(files)

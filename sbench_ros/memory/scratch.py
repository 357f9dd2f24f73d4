"""An arm's scratch folder, which is saved with its memory as one archive."""

import io
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ARCHIVE = "scratch.zip"


class ScratchFolder:
    """A temporary folder that is made when it is first asked for."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    @property
    def path(self) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="sbench-scratch-")
        return Path(self._folder.name)

    def pack(self) -> dict[str, bytes]:
        """The archive by its name, if there is anything. The same files give the same bytes."""
        paths = sorted(self.path.rglob("*")) if self._folder else []
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for path in paths:
                name = path.relative_to(self.path).as_posix() + "/" * path.is_dir()
                data = b"" if path.is_dir() else path.read_bytes()
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return {ARCHIVE: packed.getvalue()} if paths else {}

    def unpack(self, packed: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            archive.extractall(self.path)

    def remove(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self._folder = None

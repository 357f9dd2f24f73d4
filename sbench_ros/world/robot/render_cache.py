"""What the cameras have rendered, by what it showed. Arms and twins come to the same states."""

import pickle
import sqlite3
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_MOST_KEPT = 20_000  # Some 500 MB.


class RenderCache:
    """Keeps the latest results in a nameless temporary database, and so not in memory."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE renders (key BLOB UNIQUE, value BLOB)")
        self._is_usable = True

    def get(self, key: bytes, render: Callable[[], Result]) -> Result:
        if not self._is_usable:
            return render()
        run = self._database.execute
        if found := run("SELECT value FROM renders WHERE key = ?", (key,)).fetchone():
            result: Result = pickle.loads(found[0])
            return result
        result = render()
        try:
            row = run("INSERT INTO renders VALUES (?, ?)", (key, pickle.dumps(result))).lastrowid
            run("DELETE FROM renders WHERE rowid <= ? - ?", (row, _MOST_KEPT))
        except sqlite3.OperationalError:  # There is no room for it, and a run does not need it.
            self._is_usable = False
            self._database.close()
        return result

"""One SQLite file that keeps conversations across kernels. docs/saving.md gives its format."""

import hashlib
import io
import json
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nl2viz_widget.core.errors import StoreError
from nl2viz_widget.core.text import tr

VERSION = 1
FILE_NAME = "store.sqlite"
LOCK_WAIT_SECONDS = 5

_TABLES = (
    """CREATE TABLE conversations (
        recipe TEXT NOT NULL, notebook TEXT NOT NULL, cell TEXT NOT NULL, ordinal INTEGER NOT NULL,
        fingerprint TEXT NOT NULL, history TEXT NOT NULL, updated REAL NOT NULL,
        PRIMARY KEY (recipe, notebook, cell))""",
    """CREATE TABLE arrays (
        fingerprint TEXT NOT NULL, name TEXT NOT NULL, npy BLOB NOT NULL,
        PRIMARY KEY (fingerprint, name))""",
)

# A cell finds its own row. Failing that, as when ids are missing or change, the nth cell to ask a
# question takes the newest chat of an nth cell that asked it.
_FIND = """
    SELECT fingerprint, history FROM conversations
    WHERE recipe = :recipe
      AND (cell = :cell OR ordinal = :ordinal AND (:notebook IN (notebook, '') OR notebook = ''))
    ORDER BY :stable AND cell = :cell DESC, :stable AND notebook = :notebook DESC, updated DESC"""

_SAVE = """
    INSERT INTO conversations
    VALUES (:recipe, :notebook, :cell, :ordinal, :fingerprint, :history, :updated)
    ON CONFLICT DO UPDATE SET fingerprint = :fingerprint, history = :history, updated = :updated"""

_PRUNE = "DELETE FROM arrays WHERE fingerprint NOT IN (SELECT fingerprint FROM conversations)"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Place:
    """Which conversation this is."""

    # A digest of what the cell asks, so that editing the question starts anew.
    recipe: str
    notebook: str = ""
    cell: str = ""
    # Whether `cell` will be the same in the next kernel.
    stable: bool = True
    # How many other cells asked the same before this one, in this kernel.
    ordinal: int = 0


class Stored(NamedTuple):
    fingerprint: str
    history: str


class Store:
    """Each call is one transaction on a connection of its own, so kernels can share the file."""

    def __init__(self, folder: str) -> None:
        self.file = Path(folder).expanduser().absolute() / FILE_NAME

    def load(self, place: Place) -> Stored | None:
        with self._transaction() as database:
            row = database.execute(_FIND, asdict(place)).fetchone()
        return Stored(*row) if row else None

    def arrays(self, fingerprint: str) -> dict[str, Any]:
        with self._transaction() as database:
            rows = database.execute(
                "SELECT name, npy FROM arrays WHERE fingerprint = ?", [fingerprint]
            )
            return {name: np.load(io.BytesIO(npy), allow_pickle=False) for name, npy in rows}

    def save(self, place: Place, stored: Stored, arrays: Mapping[str, Any]) -> None:
        with self._transaction() as database:
            database.execute(_SAVE, asdict(place) | stored._asdict() | {"updated": time.time()})
            rows = database.execute(
                "SELECT name FROM arrays WHERE fingerprint = ?", [stored.fingerprint]
            )
            for name in arrays.keys() - {name for (name,) in rows}:
                np.save(npy := io.BytesIO(), arrays[name], allow_pickle=False)
                row = [stored.fingerprint, name, npy.getvalue()]
                database.execute("INSERT INTO arrays VALUES (?, ?, ?)", row)
            database.execute(_PRUNE)

    def unusable(self, cause: object) -> StoreError:
        message = tr(
            "This chat is not being kept, because {file} cannot be used: {cause}. "
            "Move it away, or name another folder with nv.configure(store=...).",
            file=self.file,
            cause=cause,
        )
        return StoreError(message)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self._create_file()
            connection = sqlite3.connect(self.file, LOCK_WAIT_SECONDS, isolation_level=None)
            with closing(connection) as database, database:
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute("BEGIN IMMEDIATE")
                self._check_version(database)
                yield database
        except (OSError, sqlite3.Error, ValueError, EOFError) as error:
            raise self.unusable(getattr(error, "strerror", None) or error) from None

    def _create_file(self) -> None:
        if self.file.exists():
            return
        folder = self.file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder of the user's own must not vanish from their repository.
        if not any(folder.iterdir()):
            (folder / ".gitignore").write_text(f".gitignore\n{FILE_NAME}*\n")
        self.file.touch(mode=0o600)

    def _check_version(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise self.unusable(tr("a newer version of nl2viz-widget wrote it"))
        if version == 0:
            if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise self.unusable(tr("it belongs to another program"))
            for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                database.execute(statement)

"""One SQLite file that keeps conversations across kernels. docs/saving.md gives its format."""

import hashlib
import io
import json
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nl2viz_widget.core.choices import Settled
from nl2viz_widget.core.errors import StoreError
from nl2viz_widget.core.text import tr

VERSION = 2
FILE_NAME = "store.sqlite"
LOCK_WAIT_SECONDS = 5

# At the end of a line, or of a string in code.
_CLOSING_MARKS = re.compile(r"""[?.!？。．！][?.!？。．！ \t\u3000]*(?=["']|$)""", re.MULTILINE)

_CONVERSATIONS = (
    """CREATE TABLE conversations (
        id TEXT PRIMARY KEY, recipe TEXT NOT NULL, notebook TEXT NOT NULL, cell TEXT NOT NULL,
        source TEXT, call INTEGER NOT NULL, text TEXT NOT NULL, ordinal INTEGER NOT NULL,
        handle TEXT NOT NULL, fingerprint TEXT NOT NULL, history TEXT NOT NULL,
        turns INTEGER NOT NULL, updated REAL NOT NULL)""",
    "CREATE INDEX by_recipe ON conversations (recipe)",
)
_ARRAYS = """CREATE TABLE arrays (
    fingerprint TEXT NOT NULL, name TEXT NOT NULL, npy BLOB NOT NULL,
    PRIMARY KEY (fingerprint, name))"""

_WORDS = """CREATE TABLE words (
    word TEXT NOT NULL, place TEXT NOT NULL, meaning TEXT NOT NULL, PRIMARY KEY (word, place))"""

# What brings a file of each older version to this one. Version 0 is an empty file.
_UPGRADES = {
    0: (*_CONVERSATIONS, _ARRAYS, _WORDS),
    1: (
        "ALTER TABLE conversations RENAME TO format_1",
        *_CONVERSATIONS,
        """INSERT INTO conversations
        SELECT lower(hex(randomblob(16))), recipe, notebook, cell, NULL, 1, '', ordinal, '',
            fingerprint, history,
            CASE WHEN json_valid(history) THEN ifnull(max(0,
                json_extract(history, '$.position') + 1 - json_extract(history, '$.opening')
            ), 0) ELSE 0 END,
            updated
        FROM format_1""",
        "DROP TABLE format_1",
        _WORDS,
    ),
}

_ROWS = """
    SELECT id, turns, updated, recipe, notebook, cell, source, call, text, ordinal, handle
    FROM conversations WHERE recipe = ? OR recipe = ? AND source IS NULL ORDER BY updated DESC"""

_SAVE = """
    INSERT INTO conversations VALUES (:id, :recipe, :notebook, :cell, :source, :call, :text,
        :ordinal, :handle, :fingerprint, :history, :turns, :updated)
    ON CONFLICT DO UPDATE
    SET fingerprint = :fingerprint, history = :history, turns = :turns, updated = :updated"""

_MOVE = """
    UPDATE conversations SET recipe = :recipe, notebook = :notebook, cell = :cell, source = :source,
        call = :call, text = :text, ordinal = :ordinal, handle = :handle
    WHERE id = :id"""

_PRUNE = "DELETE FROM arrays WHERE fingerprint NOT IN (SELECT fingerprint FROM conversations)"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:32]


def gist(text: str) -> str:
    """A question, or a cell that holds one, less its letter case, spaces and closing marks."""
    return "".join(_CLOSING_MARKS.sub("", text).casefold().split())


def word_key(word: Settled) -> tuple[str, str]:
    """A word has one meaning in a table."""
    return word.word.casefold(), digest(word.table, word.columns)


@dataclass(frozen=True)
class Place:
    """Where a conversation was held. What is not known is empty."""

    # A digest of what the cell asks, so that editing the question starts anew.
    recipe: str
    notebook: str = ""
    # An id that the cell keeps from one kernel to the next.
    cell: str = ""
    # A digest of how the cell names its data. None in a row that version 1 wrote.
    source: str | None = ""
    # Which of the cell's calls with this recipe and source it is.
    call: int = 1
    # For cells with no id: a digest of the cell's text, how many cells with that text ran before
    # it, and the number that VS Code gave it.
    text: str = ""
    ordinal: int = 0
    handle: str = ""


class Row(NamedTuple):
    id: str
    turns: int
    updated: float
    place: Place


class Stored(NamedTuple):
    fingerprint: str
    history: str
    # How many turns were taken in the page.
    turns: int


class Store:
    """Each call is one transaction on a connection of its own, so kernels can share the file."""

    def __init__(self, folder: str) -> None:
        self.file = Path(folder).expanduser().absolute() / FILE_NAME

    def rows(self, recipe: str, first_recipe: str) -> list[Row]:
        """Those with this recipe, or with `first_recipe` if version 1 wrote them. Newest first."""
        with self._transaction() as database:
            found = database.execute(_ROWS, [recipe, first_recipe]).fetchall()
        return [
            Row(row, turns, updated, self._absolute(Place(*place)))
            for row, turns, updated, *place in found
        ]

    def load(self, row: str) -> Stored:
        query = "SELECT fingerprint, history, turns FROM conversations WHERE id = ?"
        with self._transaction() as database:
            return Stored(*database.execute(query, [row]).fetchone())

    def move(self, row: str, place: Place) -> None:
        with self._transaction() as database:
            database.execute(_MOVE, self._columns(row, place))

    def arrays(self, fingerprint: str) -> dict[str, Any]:
        with self._transaction() as database:
            rows = database.execute(
                "SELECT name, npy FROM arrays WHERE fingerprint = ?", [fingerprint]
            )
            return {name: np.load(io.BytesIO(npy), allow_pickle=False) for name, npy in rows}

    def save(self, row: str, place: Place, stored: Stored, arrays: Mapping[str, Any]) -> None:
        columns = self._columns(row, place) | stored._asdict() | {"updated": time.time()}
        with self._transaction() as database:
            database.execute(_SAVE, columns)
            rows = database.execute(
                "SELECT name FROM arrays WHERE fingerprint = ?", [stored.fingerprint]
            )
            for name in arrays.keys() - {name for (name,) in rows}:
                np.save(npy := io.BytesIO(), arrays[name], allow_pickle=False)
                array = [stored.fingerprint, name, npy.getvalue()]
                database.execute("INSERT INTO arrays VALUES (?, ?, ?)", array)
            database.execute(_PRUNE)

    def words(self) -> list[Settled]:
        """The words that answers have settled, oldest first."""
        if not self.file.exists():
            return []
        with self._transaction() as database:
            rows = database.execute("SELECT meaning FROM words ORDER BY rowid")
            return [Settled.model_validate_json(meaning) for (meaning,) in rows]

    def change_words(self, forgotten: Iterable[Settled], learned: Iterable[Settled]) -> None:
        with self._transaction() as database:
            for word in forgotten:
                database.execute("DELETE FROM words WHERE word = ? AND place = ?", word_key(word))
            for word in learned:
                row = [*word_key(word), word.model_dump_json()]
                database.execute("INSERT OR REPLACE INTO words VALUES (?, ?, ?)", row)

    def unusable(self, cause: object) -> StoreError:
        message = tr(
            "This chat is not being kept, because {file} cannot be used: {cause}. "
            "Move it away, or name another folder with nv.configure(store=...).",
            file=self.file,
            cause=cause,
        )
        return StoreError(message)

    def _columns(self, row: str, place: Place) -> dict[str, Any]:
        """A notebook beside the store is named from there, so that the two can move together."""
        notebook, home = Path(place.notebook), self.file.parent.parent
        if notebook.is_relative_to(home):
            place = replace(place, notebook=notebook.relative_to(home).as_posix())
        return asdict(place) | {"id": row}

    def _absolute(self, place: Place) -> Place:
        notebook = place.notebook and str(self.file.parent.parent / place.notebook)
        return replace(place, notebook=notebook)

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
        is_taken = not version and database.execute("SELECT 1 FROM sqlite_master").fetchone()
        if is_taken or version < 0:
            raise self.unusable(tr("it belongs to another program"))
        if version < VERSION:
            for statement in (*_UPGRADES[version], f"PRAGMA user_version = {VERSION}"):
                database.execute(statement)

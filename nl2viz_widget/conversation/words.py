"""The words that answers have settled. They name the data, so the store keeps them: unlike the
glossary, it is neither committed nor read to a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path

from nl2viz_widget.conversation.replies import joined
from nl2viz_widget.conversation.store import Store, word_key
from nl2viz_widget.core.choices import Settled
from nl2viz_widget.core.errors import StoreError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Exchange
from nl2viz_widget.core.work import blocking
from nl2viz_widget.sources import glossary
from nl2viz_widget.text.spelling import split_name


class _Memory(dict[tuple[str, str], Settled]):
    """Stands for the store where nothing is to be written."""

    def words(self) -> list[Settled]:
        return list(self.values())

    def change_words(self, forgotten: Iterable[Settled], learned: Iterable[Settled]) -> None:
        for word in forgotten:
            self.pop(word_key(word), None)
        self.update({word_key(word): word for word in learned})


# One for each glossary, and so by default for each working folder.
_memories: dict[Path, _Memory] = defaultdict(_Memory)


def _keeper() -> Store | _Memory:
    if settings.store == ":memory:":
        return _memories[Path(settings.glossary).resolve()]
    return Store(settings.store)


def remembered() -> list[Settled]:
    with suppress(StoreError):  # a chart has a note on a store that cannot be used
        return _keeper().words()
    return []


@wraps(glossary.teach)
def teach(
    phrase: str, meaning: str | None = None, *, sql: str | None = None, forget: bool = False
) -> None:
    # What an answer settled for the phrase, in any source, goes with its old meaning.
    glossary.teach(phrase, meaning, sql=sql, forget=forget)
    key = split_name(phrase.casefold())
    if known := [word for word in remembered() if split_name(word.word.casefold()) == key]:
        _keeper().change_words(known, ())


async def follow(before: Sequence[Exchange], after: Sequence[Exchange]) -> str:
    """Remember and forget words as the turns in effect change, and say which."""
    old, new = ([turn.settles for turn in turns if turn.settles] for turns in (before, after))
    forgotten = [word for word in old if word_key(word) not in map(word_key, new)]
    learned = [word for word in new if word not in old]
    if not (forgotten or learned):
        return ""
    try:
        await blocking(_keeper().change_words, forgotten, learned)
    except StoreError as error:  # the turn itself is committed
        return str(error)
    return joined(*map(_forgotten, forgotten), *map(_learned, learned))


def _learned(word: Settled) -> str:
    return tr(
        "From now on “{word}” means {name} in this data. Undo forgets it.",
        word=word.word,
        name=word.value or word.column,
    )


def _forgotten(word: Settled) -> str:
    return tr("“{word}” no longer means {name}.", word=word.word, name=word.value or word.column)

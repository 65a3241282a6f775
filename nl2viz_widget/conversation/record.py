"""One conversation's row in the store."""

from typing import Generic

from pydantic import ValidationError

from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.store import Place, Store, Stored
from nl2viz_widget.core.subject import S, Subject, V
from nl2viz_widget.core.text import tr


class Record(Generic[S, V]):
    def __init__(self, store: Store, place: Place, subject: Subject[S, V]) -> None:
        self._store, self._place, self._subject = store, place, subject

    def load(self) -> tuple[History[S], bool] | None:
        """The stored history, and whether it still fits the data."""
        if not (stored := self._store.load(self._place)):
            return None
        try:
            history = History.of(self._subject.blank()).model_validate_json(stored.history)
        except ValidationError:
            raise self._store.unusable(tr("this chart's row is damaged")) from None
        fits = stored.fingerprint == self._subject.fingerprint(history.state)
        if fits:
            self._subject.restore(self._store.arrays(stored.fingerprint))
        return history, fits

    def save(self, history: History[S]) -> None:
        # A caller's arguments may hold what JSON cannot, such as numpy's numbers.
        text = history.model_dump_json(fallback=lambda it: getattr(it, "tolist", it.__str__)())
        stored = Stored(self._subject.fingerprint(history.state), text)
        self._store.save(self._place, stored, self._subject.computed())

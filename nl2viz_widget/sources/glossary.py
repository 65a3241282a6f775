"""Business knowledge that the user teaches: terms, and questions with their SQL.

It lives in one JSON file that a team can commit and edit. Both interpreters read it.
"""

import os
import threading
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.values import Frozen

MOST_CHARACTERS = 20_000

_writing = threading.Lock()


class Example(Frozen):
    question: str
    sql: str


class Glossary(Frozen):
    # Each term's meaning: words, or an SQL expression or condition.
    terms: dict[str, str] = {}
    examples: tuple[Example, ...] = ()

    def without(self, phrase: str) -> "Glossary":
        key = phrase.casefold()
        return Glossary(
            terms={term: text for term, text in self.terms.items() if term.casefold() != key},
            examples=tuple(e for e in self.examples if e.question.casefold() != key),
        )


def glossary() -> Glossary:
    """The file as it is now. The same object comes back for as long as the file is unchanged."""
    path = Path(settings.glossary)
    try:
        return _parse(path.read_text(encoding="utf-8-sig") if path.exists() else "{}")
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"]])
    except (OSError, ValueError) as error:
        cause = str(error)
    raise NL2VizError(
        tr("The glossary {path} cannot be read: {cause}. Fix or remove it.", path=path, cause=cause)
    )


def teach(
    phrase: str, meaning: str | None = None, *, sql: str | None = None, forget: bool = False
) -> None:
    """Teach a term, or a question with its SQL. Teaching a phrase again replaces it.

        teach("revenue", "price * quantity")
        teach("big order", "quantity >= 100")
        teach("who churned?", sql="SELECT name FROM customers WHERE cancelled_on IS NOT NULL")
        teach("revenue", forget=True)

    They are kept in the file that the `glossary` setting names.
    """
    texts = [phrase, *(text for text in (meaning, sql) if text is not None)]
    if len(texts) != (1 if forget else 2) or not all(map(_is_text, texts)):
        message = tr(
            "Teach a term with nv.teach(term, meaning), or a question with "
            "nv.teach(question, sql=...). Each is text of at most {most:,} characters.",
            most=MOST_CHARACTERS,
        )
        raise NL2VizError(message)
    phrase = " ".join(phrase.split())
    with _writing:
        known = glossary().without(phrase)
        if meaning:
            known = known.but(terms=dict(sorted({**known.terms, phrase: meaning.strip()}.items())))
        if sql:
            known = known.but(examples=(*known.examples, Example(question=phrase, sql=sql.strip())))
        _write(known)


def _is_text(text: object) -> bool:
    return isinstance(text, str) and 0 < len(text.strip()) <= MOST_CHARACTERS


@lru_cache(maxsize=1)
def _parse(text: str) -> Glossary:
    return Glossary.model_validate_json(text)


def _write(known: Glossary) -> None:
    """Whole or not at all, so that a crash cannot cost the team its glossary."""
    path = Path(settings.glossary).resolve()
    draft = path.parent / f".{path.name}.{os.getpid()}"
    try:
        text = known.model_dump_json(indent=2)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text + "\n", encoding="utf-8")
        draft.replace(path)
    except (OSError, ValueError) as error:
        message = tr(
            "The glossary {path} cannot be written: {cause}. Name another file with "
            "nv.configure(glossary=...).",
            path=path,
            cause=error,
        )
        raise NL2VizError(message) from None

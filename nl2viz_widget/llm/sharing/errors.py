"""Why something failed, in words that hold no stored value.

Engines quote the value that they stumbled on, with quotation marks or without. So nothing is
searched for and removed: only words that are known to be harmless are kept.
"""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from nl2viz_widget.core.errors import NL2VizError, QueryError
from nl2viz_widget.llm.sharing.secrets import words_of

LONGEST_REASON = 500
GAP = "…"

_NAME = re.compile(r'["`]([^"`]+)["`]|([^\W\d]\w*)')
_QUOTED = re.compile(r"'([^']+)'")
_PIECE = re.compile(
    r"""(["'`])([^\W\d][\w. ]*)\1|(["'`](?:.*["'`]|.*))|(\w+)|[^\s.,:;()=<>*/+-]""", re.S
)


def without_values(error: NL2VizError, names: Iterable[str], written: str) -> str:
    """`names` are those that the model has been shown, and `written` is its SQL."""
    # Our own sentence before it was filled in, such as "There is no series {name}".
    template: str = getattr(error.args[0], "template", "")
    if not isinstance(error, QueryError):
        return template or "it does not fit the data"
    own = (quoted or bare for quoted, bare in _NAME.findall(written))
    known = {name.casefold() for name in (*names, *own)}
    if template and "{reason}" not in template:
        quoted = [name for name in _QUOTED.findall(str(error)) if name.casefold() in known]
        return re.sub(r"\{.*?\}", lambda _: quoted.pop(0) if quoted else GAP, template)
    return _scrubbed(str(error), known)


def _scrubbed(message: str, names: Collection[str]) -> str:
    def keep(piece: re.Match[str]) -> str:
        _, quoted_name, _, word = piece.groups()
        if quoted_name:
            known = all(part in names for part in quoted_name.casefold().split("."))
        else:
            known = bool(word) and (word.casefold() in names or word.casefold() in _vocabulary())
        return piece[0] if known else GAP

    text = re.sub(rf"{GAP}[\s{GAP}.,:;/+-]*", f"{GAP} ", _PIECE.sub(keep, message[:LONGEST_REASON]))
    return " ".join(text.split())


@cache
def _vocabulary() -> frozenset[str]:
    text = (Path(__file__).parent / "error_words.txt").read_text(encoding="utf-8")
    return frozenset(words_of(text))

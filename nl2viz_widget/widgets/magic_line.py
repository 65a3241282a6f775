"""A magic's own line: sources and options, and on a line magic the question after them."""

import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from nl2viz_widget.core.errors import NL2VizError, SourceError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.sources.opening import is_frame

_NAME = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
_WORD = re.compile(r"""\s*("[^"]*"|'[^']*'|[^\s,]+),?""")
_VALUED = {"-o": "output", "--output": "output", "--key": "key", "--encoding": "encoding"}


@dataclass(frozen=True)
class Named:
    """A source, with its table's name and the Python that gives it."""

    name: str
    value: Any
    code: str


@dataclass
class MagicLine:
    sources: list[Named] = field(default_factory=list)
    output: str | None = None
    key: str | None = None
    encoding: str | None = None
    fresh: bool = False
    question: str = ""
    # The line up to the question.
    head: str = ""


def parse_line(
    line: str, namespace: dict[str, Any], is_source: Callable[[Any], bool] | None = None
) -> MagicLine:
    """With `is_source`, the first word that is neither a source nor an option begins a question."""
    parsed, rest, kept = MagicLine(), line, ""
    while match := _WORD.match(rest):
        word, after = match[1], rest[match.end() :]
        if word == "--fresh":
            parsed.fresh = True
        elif word in _VALUED:
            after = _option(parsed, word, after)
        elif word.startswith("-") and not word[1:2].isdigit():
            options = listing([*_VALUED, "--fresh"])
            raise NL2VizError(tr("No option {word}. There are: {all}.", word=word, all=options))
        else:
            try:
                source, after = _source(word, rest.lstrip(), after, namespace)
            except SourceError:
                if not is_source:
                    raise
                break
            if is_source and not is_source(source.value):
                break
            parsed.sources.append(source)
            # In "sales by region", `sales` may name both the frame and its column.
            kept = f"{word} " if _has_column(source.value, word) else ""
        rest = after
    parsed.head = line[: len(line) - len(rest)].strip()
    if is_source:
        parsed.question = _without_trailing_options(parsed, kept + rest.strip(), kept)
    return parsed


def _without_trailing_options(parsed: MagicLine, question: str, kept: str) -> str:
    if kept and kept.lower() in f"{question[len(kept) :].lower()} ":
        question = question[len(kept) :]
    if match := re.search(r"\s(-o|--output)(\s+\w+)$", question):
        _option(parsed, match[1], match[2])
        question = question[: match.start()]
    return question


def _option(parsed: MagicLine, option: str, rest: str) -> str:
    if not (match := _WORD.match(rest)):
        raise NL2VizError(tr("{option} needs a value after it.", option=option))
    value = match[1].strip("\"'")
    if _VALUED[option] == "output" and (not value.isidentifier() or keyword.iskeyword(value)):
        raise NL2VizError(tr("{value!r} cannot be a variable's name.", value=value))
    setattr(parsed, _VALUED[option], value)
    return rest[match.end() :]


def _source(word: str, text: str, after: str, namespace: dict[str, Any]) -> tuple[Named, str]:
    """The source that `text` begins with, and what follows it."""
    if word.startswith("{"):
        code, after = _expression(text)
        return Named("df", _evaluate(code, namespace), code), after
    if len(word) > 2 and word[0] == word[-1] and word[0] in "\"'":
        path = word[1:-1]
        return Named(PurePath(path).stem, path, "url" if "://" in path else repr(path)), after
    if not _NAME.fullmatch(word):
        message = tr("Put a path or URL in quotes, and an expression in {{braces}}.")
        raise SourceError(message)
    if word.partition(".")[0] not in namespace:
        frames = [n for n, value in namespace.items() if is_frame(value) and n[0] != "_"]
        message = tr(
            "There is no variable {name}. The notebook's frames are: {frames}. "
            "A path goes in quotes, and the question on the next line.",
            name=word,
            frames=listing(frames) or tr("none"),
        )
        raise SourceError(message)
    return Named(word.rpartition(".")[2], _evaluate(word, namespace), word), after


def _expression(text: str) -> tuple[str, str]:
    """The shortest run of `{...}` that is Python, since braces may nest or stand in strings."""
    for end in [match.start() for match in re.finditer("}", text)][:100]:
        try:
            compile(code := text[1:end].strip(), "<source>", "eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        return code, text[end + 1 :]
    raise SourceError(tr("What stands in {{braces}} is not a Python expression."))


def _evaluate(code: str, namespace: dict[str, Any]) -> Any:
    try:
        return eval(code, namespace)  # the user's own code, typed in their own cell
    except Exception as error:
        raise SourceError(tr("{code} failed: {error!r}", code=code, error=error)) from None


def _has_column(value: Any, word: str) -> bool:
    return is_frame(value) and word.lower() in map(
        str.lower, map(str, getattr(value, "columns", ()))
    )

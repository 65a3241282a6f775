"""The text of a file, which may be compressed."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop

UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# Text is held in memory several times over while it is read.
MOST_BYTES = 2_000_000_000
# A compressed file that holds more than this is measured before it is kept.
UNMEASURED_BYTES = 1 << 27


def read_text(path: Path, encoding: str | None) -> str:
    check_size(path.name, path.stat().st_size)
    unpack = UNPACKERS.get(path.suffix.lower())
    try:
        with (unpack or open)(path, "rb") as file:
            content = io.BytesIO(_unpacked(path.name, file)) if unpack else file
            with io.TextIOWrapper(content, encoding or "utf-8") as decoded:
                text = decoded.read()
        if "\0" in text[:2]:  # UTF-16 with no byte order mark is valid UTF-8
            raise UnicodeError
    except UnicodeError:
        raise SourceError(
            tr(
                '{name} is not {encoding} text. Name its encoding, such as encoding="cp1252", '
                '"utf-16", "gb18030" or "cp932".',
                name=path.name,
                encoding=encoding or "UTF-8",
            )
        ) from None
    return without_fence(text.removeprefix("\ufeff"))


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise SourceError(tr("{name} is over 2 GB of text. Convert it to Parquet.", name=name))


def without_fence(text: str) -> str:
    """Text copied from a chat comes in a code fence."""
    return text.partition("\n")[2].rstrip().removesuffix("```") if text.startswith("```") else text


def _unpacked(name: str, file: IO[bytes]) -> bytes:
    start = file.read(UNMEASURED_BYTES)
    if len(start) < UNMEASURED_BYTES:
        return start
    while file.read(1 << 20):
        check_stop()
        check_size(name, file.tell())
    file.seek(0)
    return file.read()

"""The text of a title, an axis name or a line's label, exactly as it was typed."""

from collections.abc import Sequence
from itertools import takewhile

from nl2viz_widget.language.style.pieces import Piece, is_glue, joined

_NAMING = ("title", "titled", "name", "called")
_INSTRUCTING = ("polarity", "setting", "kind", "scale", "stack", "orientation", "direction")
_LOOKS = ("polarity", "color", "position", "orientation", "palette", "smooth", "shade")
_TRAILING = (".", "。", ",", "，", "、", ";")


def with_free_text(pieces: list[Piece]) -> list[Piece]:
    """Join what follows "title it" or "call the x axis" into one piece, as if it were quoted."""
    at = 0
    while at < len(pieces):
        start, announced = _start(pieces, at)
        text = _text(pieces[start:]) if start else []
        if text and not text[0].means("quoted") and not _is_wish(text, announced):
            whole = joined(text, guessed=not announced)
            whole.meanings.add(("quoted", whole.typed))
            pieces[start : start + len(text)] = [whole]
        at += 1
    return pieces


def _start(pieces: Sequence[Piece], at: int) -> tuple[int, bool]:
    """Where the text for a naming word begins, or 0; and whether its words announce a text."""
    head = pieces[at]
    if not head.means("setting", *_NAMING):
        return 0, False
    before, after = _past_glue(pieces, at, -1), _past_glue(pieces, at, 1)
    start, on_axis = at + 1, head.means("axis") or (before >= 0 and pieces[before].means("axis"))
    if not on_axis and after < len(pieces) and pieces[after].means("axis"):
        start, on_axis = after + 1, True
    if head.means("setting", "name") and not on_axis:
        return 0, False
    if head.means("setting", "called") and not (on_axis or (at and _can_be_called(pieces[at - 1]))):
        return 0, False
    opened = False
    for ahead, piece in enumerate(pieces[start:], start):
        if piece.typed != piece.typed.lower() or not is_glue(piece):
            break
        if piece.means("text", "opens"):
            start, opened = ahead + 1, True
        elif opened:
            break
        elif piece.means("glue", "it", "chart"):
            start = ahead + 1
    if start == len(pieces) or pieces[start].means("joint"):
        return 0, False
    return start, opened or on_axis or not head.means("setting", "title")


def _can_be_called(piece: Piece) -> bool:
    """A chart or a line can, but "customers called Bob" is a filter."""
    return piece.means("glue", "chart") or any(map(piece.means, ("kind", "number", "date")))


def _past_glue(pieces: Sequence[Piece], at: int, step: int) -> int:
    at += step
    while 0 <= at < len(pieces) and is_glue(pieces[at]) and not pieces[at].means("joint"):
        at += step
    return at


def _text(rest: Sequence[Piece]) -> list[Piece]:
    """It runs on until another instruction begins, so "Profit and Loss" stays whole."""
    joints = (at for at, piece in enumerate(rest) if at and piece.means("joint"))
    end = next((at for at in joints if _begins_instruction(rest[at], rest[at + 1 :])), len(rest))
    text = list(rest[:end])
    while text and (text[-1].means("text", "closes") or text[-1].typed in _TRAILING):
        text.pop()
    return text


def _begins_instruction(joint: Piece, rest: Sequence[Piece]) -> bool:
    rest = rest[1:] if rest and rest[0].means("joint") else rest
    clause = list(takewhile(lambda piece: not piece.means("joint"), rest))
    if not clause or (clause[0].typed.istitle() and joint.typed not in ".;"):
        return False
    if clause[0].means("text", "next") or clause[0].means("glue", "verb", "add", "show"):
        return True
    if any(p.means("setting", *_NAMING, "highlight") or p.means("axis") for p in clause[:3]):
        return True
    instructs = any(p.means("glue", "verb") or any(map(p.means, _INSTRUCTING)) for p in clause)
    listed = joint.means("joint", "stop") and any(map(_is_about_looks, clause))
    return all(piece.meanings for piece in clause) and (instructs or listed)


def _is_wish(text: Sequence[Piece], announced: bool) -> bool:
    """Neither "make the title bigger" nor "title off" gives the chart a name."""
    if not all(piece.meanings and piece.typed == piece.typed.lower() for piece in text):
        return False
    return not announced or any(map(_is_about_looks, text))


def _is_about_looks(piece: Piece) -> bool:
    return piece.means("text", "looks") or any(map(piece.means, _LOOKS))

"""The style words inside a question, offered to the question's parser."""

from collections.abc import Sequence
from typing import NamedTuple

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.style.clauses import Clause
from nl2viz_widget.language.style.instructions import Instruction, read
from nl2viz_widget.language.style.pieces import Piece, is_glue
from nl2viz_widget.language.style.scene import Scene
from nl2viz_widget.language.tokens import Token


class StyleSpan(NamedTuple):
    """Tokens `start` up to `end`. Unless `sure`, they may as well be about the data."""

    start: int
    end: int
    calls: tuple[ToolCall, ...]
    sure: bool


def find_styles(
    message: str, tokens: Sequence[Token], state: ChartState, chart: Chart
) -> list[StyleSpan]:
    """Spans that do not overlap. Sorting is left out: in a question, it belongs to the query."""
    found = [
        instruction
        for instruction in read(message, tokens, Scene(state, chart)).instructions
        if all(call.name != "set_sort" for call in instruction.calls)
    ]
    spans: list[StyleSpan] = []
    for instruction in found:
        sure = _is_sure(instruction, found)
        if sure is None:
            continue
        start, end = _with_glue(instruction) if sure else (instruction.start, instruction.end)
        span = StyleSpan(start, end, tuple(instruction.calls), sure)
        while spans and spans[-1].end > span.start:
            last = spans.pop()
            start, end = min(last.start, span.start), max(last.end, span.end)
            span = StyleSpan(start, end, last.calls + span.calls, last.sure or span.sure)
        spans.append(span)
    return spans


def is_plain(instruction: Instruction) -> bool:
    """Whether its own words can only be about style."""
    pieces = instruction.pieces
    if any(piece.guessed and piece.means("quoted") for piece in pieces):
        return False
    if any(map(_is_telling, pieces)):
        return True
    # Two everyday words that fit together: "log scale", "mean line", "as bars", "20 bins".
    parts = [p for p in pieces if not p.guessed and not p.means("polarity") and not p.means("name")]
    colors_only = all(piece.means("color") or piece.means("setting", "colors") for piece in parts)
    counted = any(p.means("number") for p in parts) and instruction.calls[:1] != []
    if counted and instruction.calls[0].name != "set_bins":
        return len(parts) > 2 and not _is_bare_axis(parts)
    return len(parts) > 1 and not colors_only


def _is_bare_axis(parts: Sequence[Piece]) -> bool:
    return any(piece.means("axis") and piece.means("everyday") for piece in parts)


def _is_telling(piece: Piece) -> bool:
    if piece.guessed or piece.means("everyday"):
        return False
    if piece.means("color"):
        return piece["color"].startswith("#") and piece.end - piece.start == 1
    kinds = (
        "kind",
        "stack",
        "orientation",
        "panels",
        "smooth",
        "grid",
        "scale",
        "dates",
        "axis",
        "numbers",
    )
    return any(map(piece.means, kinds)) or (
        piece.means("setting") and not piece.means("setting", "colors")
    )


def _is_sure(instruction: Instruction, others: Sequence[Instruction]) -> bool | None:
    """None if the words are better left to the question: "red" in "red cars" is no colour."""
    pieces, clause = instruction.pieces, instruction.clause
    if is_plain(instruction):
        return True
    alone = clause.starts_clean and clause.ends_clean and clause.is_understood
    if alone and (clause.has("glue", "verb", "add") or pieces[0].means("mark", "pie", "donut")):
        return True
    if not all(piece.means("everyday", "noun") or piece.means("number") for piece in pieces):
        beside = [o for o in others if o.end == instruction.start or o.start == instruction.end]
        if any(is_plain(other) or other.pieces[0].means("mark") for other in beside):
            return any(map(is_plain, beside))
        if pieces[0].means("mark") or any(piece.guessed for piece in pieces):
            return False
    set_off = alone and not (clause.joint and clause.joint.means("joint", "and"))
    set_off = set_off and not clause.has("number")
    if set_off or (alone and clause.has("polarity")) or _is_in_color(instruction, clause):
        return False
    return None


def _is_in_color(instruction: Instruction, clause: Clause) -> bool:
    first = instruction.pieces[0]
    beside = [p for p in clause.pieces if p.end == instruction.start or p.start == instruction.end]
    colored = first.means("color") or first.means("palette")
    with_word = len(instruction.pieces) > 1 or any(piece.means("glue", "in") for piece in beside)
    return colored and with_word and clause.ends_clean


def _with_glue(instruction: Instruction) -> tuple[int, int]:
    """With "make it a" and the like, if they reach to the end of the clause."""
    clause, start, end = instruction.clause, instruction.start, instruction.end
    before = [piece for piece in clause.pieces if piece.end <= start]
    after = [piece for piece in clause.pieces if piece.start >= end]
    if before and clause.starts_clean and all(map(is_glue, before)):
        start = before[0].start
    if after and clause.ends_clean and all(map(is_glue, after)):
        end = after[-1].end
    return start, end

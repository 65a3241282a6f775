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
from nl2viz_widget.text.tokens import Token

_TELLING = (
    "kind", "setting", "stack", "orientation", "panels", "smooth", "grid", "scale", "dates",
    "axis", "numbers", "variants",
)  # fmt: skip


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
    scene = Scene(state, chart)
    found = [
        instruction
        for instruction in read(message, tokens, scene).instructions
        if all(call.name != "set_sort" for call in instruction.calls)
        and not is_about_data(instruction, scene)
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


def is_about_data(instruction: Instruction, scene: Scene) -> bool:
    """Style words by accident: "where colour is red", or "average mark" with a column `mark`."""
    pieces, clause = instruction.pieces, instruction.clause
    if any(piece.means("kind") for piece in pieces):
        return False
    if any(piece.start < instruction.start for piece in clause.free("text", "tests")):
        return True
    if pieces[-1].means("orientation") and pieces[-1] is clause.pieces[-1]:
        bare = len(clause.used) == 1 and not clause.has("glue", "verb")
        return bare and not clause.ends_clean  # "horizontal engines"
    column = pieces[0].means("everyday") and pieces[0].typed.casefold() in scene.data_words
    if not column or clause.has("glue", "verb", "add") or any(map(_is_telling, pieces[1:])):
        return False
    return (
        clause.has("text", "equals")
        if clause.has("quoted")
        else len(pieces) > 1 and not clause.has("polarity")
    )


def is_plain(instruction: Instruction) -> bool:
    """Whether its own words can only be about style."""
    pieces = instruction.pieces
    if any(piece.guessed and piece.means("quoted") for piece in pieces):
        return False
    if any(map(_is_telling, pieces)):
        return True
    # Two everyday words that fit together: "log scale", "mean line", "as bars", "20 bins".
    parts = [p for p in pieces if not (p.guessed or p.means("polarity") or p.means("name"))]
    if any(piece.means("number") for piece in parts):
        return len(parts) > 1 and any(
            piece.means("setting", "bins", "width", "decimals") for piece in parts
        )
    return len(parts) > 1 and not all(map(_is_color_word, parts))


def _is_color_word(piece: Piece) -> bool:
    return piece.means("color") or piece.means("setting", "colors")


def _is_telling(piece: Piece) -> bool:
    if piece.guessed or piece.means("everyday"):
        return False
    if _is_color_word(piece):
        return piece.typed.startswith("#")
    return any(map(piece.means, _TELLING))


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
        guesses = [piece for piece in pieces if piece.guessed and not piece.means("stack")]
        if pieces[0].means("mark") or guesses:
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

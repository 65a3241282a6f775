"""Read all the style instructions of a message."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.style.clauses import Clause, clauses
from nl2viz_widget.language.style.free_text import with_free_text
from nl2viz_widget.language.style.naming import with_drawn_names, with_unseen_names
from nl2viz_widget.language.style.pieces import Piece, cut
from nl2viz_widget.language.style.rules import RULES
from nl2viz_widget.language.style.scene import Scene
from nl2viz_widget.text.tokens import Token

# Far above any real message; it bounds the work that a pasted book can cause.
MOST_TOKENS = 400


class Instruction(NamedTuple):
    pieces: list[Piece]
    calls: list[ToolCall]
    clause: Clause

    @property
    def start(self) -> int:
        return min(piece.start for piece in self.pieces)

    @property
    def end(self) -> int:
        return max(piece.end for piece in self.pieces)


class Reading(NamedTuple):
    pieces: list[Piece]
    instructions: list[Instruction]
    # No word that matters is left.
    is_whole: bool


def read(message: str, tokens: Sequence[Token], scene: Scene) -> Reading:
    if len(tokens) > MOST_TOKENS:
        return Reading([], [], is_whole=False)
    pieces = with_free_text(cut(message, tokens, scene.data_words))
    if any(p.means("color") or p.means("setting", "highlight", "unhighlight") for p in pieces):
        pieces = list(with_drawn_names(pieces, scene.names))
        pieces = list(with_unseen_names(pieces, is_first=not scene.spec))
    parts = clauses(pieces)
    found = [instruction for clause in parts for instruction in _instructions(clause, scene)]
    whole = all(piece.meanings for piece in pieces) and all(part.is_understood for part in parts)
    return Reading(pieces, sorted(found, key=lambda instruction: instruction.start), whole)


def in_order(calls: Iterable[ToolCall]) -> list[ToolCall]:
    """A reset comes first, then the type, since other tools depend on it. The last type wins."""
    calls = list(calls)
    kinds = [call for call in calls if call.name == "set_kind"]
    named = [call for call in kinds if call.arguments["kind"] != "auto"]
    first = [call for call in calls if call.name in ("read_dates", "merge_labels", "reset_style")]
    others = (call for call in calls if call not in (*first, *kinds))
    # A colour for one series comes after those for all, which would clear it.
    return [*first, *(named or kinds)[-1:], *sorted(others, key=lambda c: "of" in c.arguments)]


def _instructions(clause: Clause, scene: Scene) -> Iterator[Instruction]:
    for rule in RULES:
        while (calls := rule(clause, scene)) is not None:
            taken, clause.taking = clause.taking, []
            clause.used.update(taken)
            yield Instruction(taken, calls, clause)
        clause.taking = []

"""“Undo” and “redo”, which charts and networks share."""

from typing import Literal

from nl2viz_widget.text.tokens import tokenize
from nl2viz_widget.text.vocabulary import lexicon


def read_move(message: str) -> Literal["undo", "redo"] | None:
    """The move through history that the whole message asks for."""
    tokens = [token for token in tokenize(message) if token.kind != "mark"]
    matches = list(lexicon("history").matches(tokens))
    explained = {n for match in matches for n in range(match.start, match.end)}
    moves = {match.meaning for match in matches if match.kind == "move"}
    if len(explained) < len(tokens) or len(moves) != 1:
        return None
    return "undo" if "undo" in moves else "redo"

"""Runs of known pieces, from which the rules take what they need, in whatever order it stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from nl2viz_widget.language.style.pieces import Piece, is_glue

# "Red, green and blue" is one list, and not three instructions.
_LISTED = ("color", "name", "number", "date", "statistic")
# "Remove the legend and the title" removes both.
_PARTS = ("legend", "title", "labels", "trend", "reference", "highlight")


@dataclass
class Clause:
    pieces: list[Piece]
    # It stands between commas or the like, with no unknown word beside it.
    starts_clean: bool = True
    ends_clean: bool = True
    # The "and" or comma before it.
    joint: Piece | None = None
    # Lent by a neighbour.
    polarity: str | None = None
    used: set[Piece] = field(default_factory=set)
    # What the rule that is now running has taken.
    taking: list[Piece] = field(default_factory=list)

    def free(self, kind: str, *meanings: str) -> list[Piece]:
        spoken_for = {*self.used, *self.taking}
        return [p for p in self.pieces if p not in spoken_for and p.means(kind, *meanings)]

    def take(self, kind: str, *meanings: str) -> Piece | None:
        """The free piece of this kind that is nearest to the first one taken."""
        anchor = self.taking[0].start if self.taking else 0
        piece = min(self.free(kind, *meanings), key=lambda p: abs(p.start - anchor), default=None)
        self.taking += [piece] if piece else []
        return piece

    def value(self, kind: str, *meanings: str) -> str | None:
        piece = self.take(kind, *meanings)
        return piece[kind] if piece else None

    def take_all(self, kind: str, *meanings: str) -> list[Piece]:
        pieces = self.free(kind, *meanings)
        self.taking += pieces
        return pieces

    def has(self, kind: str, *meanings: str) -> bool:
        return any(piece.means(kind, *meanings) for piece in self.pieces)

    def take_beside(self, kind: str, *meanings: str) -> Piece | None:
        """A piece that only glue separates from those taken."""
        free = self.free(kind, *meanings)
        piece = next((p for p in (*self._reach(-1), *self._reach(1)) if p in free), None)
        self.taking += [piece] if piece else []
        return piece

    def turned(self) -> str | None:
        """ "off" or "reset", if a word beside the pieces taken says so."""
        free, ahead = self.free("polarity"), self._reach(1)
        last = bool(ahead) and all(map(is_glue, self.pieces[self.pieces.index(ahead[-1]) + 1 :]))
        after = ("off", "reset", "remove") if last else ("off", "reset")
        found = [p for p in self._reach(-1) if p in free and not self._looks_back(p)]
        found += [p for p in ahead if p in free and p.means("polarity", *after)]
        self.taking += found[:1]
        word = found[0]["polarity"] if found else self.polarity
        return word if word in (None, "reset") else "off"

    def _looks_back(self, piece: Piece) -> bool:
        before = self.pieces[: self.pieces.index(piece)]
        return piece.means("polarity", "off") and not all(map(is_glue, before))

    def _reach(self, step: int) -> list[Piece]:
        """The pieces on one side of the first one taken, up to the first that says something."""
        at = self.pieces.index(self.taking[0])
        side = self.pieces[at + 1 :] if step > 0 else self.pieces[:at][::-1]
        reached = []
        for piece in side:
            if piece not in self.taking:
                reached.append(piece)
                if not is_glue(piece):
                    break
        return reached

    @property
    def is_understood(self) -> bool:
        return all(p in self.used or p in self.taking or is_glue(p) for p in self.pieces)


def clauses(pieces: Sequence[Piece]) -> list[Clause]:
    found = [clause for clause in _split(pieces) if clause.pieces]
    for first, second in pairwise(found):
        _lend_polarity(first, second, second.joint, ("no", "remove"))
    for second, first in pairwise(reversed(found)):
        _lend_polarity(second, first, second.joint, ("off", "remove"))
    return found


def _split(pieces: Sequence[Piece]) -> Iterator[Clause]:
    clause = Clause([])
    for at, piece in enumerate(pieces):
        if not piece.meanings:
            clause.ends_clean = False
            yield clause
            clause = Clause([], starts_clean=False)
        elif piece.means("joint") and not _is_in_list(pieces, at):
            yield clause
            clause = Clause([], joint=piece)
        else:
            clause.pieces.append(piece)
    yield clause


def _is_in_list(pieces: Sequence[Piece], at: int) -> bool:
    before = [p for p in pieces[max(at - 2, 0) : at] if not p.means("joint")][-1:]
    after = [p for p in pieces[at + 1 : at + 3] if not p.means("joint")][:1]
    if not before or not after:
        return False
    if before[0].means("number"):
        # "Min 0 and max 9" is one range, but "0 to 100, 20 bins" parts at the comma.
        counts = any(piece.means("setting") for piece in pieces[at + 2 : at + 3])
        return after[0].means("bound") or (after[0].means("number") and not counts)
    return any(before[0].means(kind) and after[0].means(kind) for kind in _LISTED)


def _lend_polarity(
    lender: Clause, other: Clause, joint: Piece | None, words: Sequence[str]
) -> None:
    telling = [piece for piece in lender.pieces if not is_glue(piece)]
    outermost = telling[:1] if "no" in words else telling[-1:]
    word = next((p["polarity"] for p in outermost if p.means("polarity", *words)), lender.polarity)
    if not word or not joint or joint.means("glue"):
        return
    bare = all(
        piece.means("setting", *_PARTS)
        or piece.means("statistic")
        or piece.means("mark", "line")
        or piece.means("glue", "the", "other")
        or ("no" not in words and piece.means("glue", "verb") and other.pieces[0] is piece)
        for piece in other.pieces
    )
    if bare and word in words and (word != "no" or joint.means("joint", "and")):
        other.polarity = word

"""The series and categories that a message names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nl2viz_widget.language.style.pieces import Piece, is_glue, joined
from nl2viz_widget.text.tokens import words

LONGEST_NAME = 12


def with_drawn_names(pieces: Sequence[Piece], drawn: Sequence[str]) -> Iterator[Piece]:
    """A name's first or last words do if they fit one name: "profit" finds "Total profit"."""
    whole, partly = {words(name): name for name in drawn}, defaultdict(set)
    for phrase, name in whole.items():
        for cut in range(1, len(phrase)):
            partly[phrase[cut:]].add(name)
            partly[phrase[:cut]].add(name)

    def name_of(run: Sequence[Piece]) -> str | None:
        piece, unknown = joined(run), any(not part.meanings for part in run)
        phrase = words(
            run[0]["quoted"] if len(run) == 1 and run[0].means("quoted") else piece.typed
        )
        if name := whole.get(phrase):
            return name if len(run) > 1 or _may_be_name(run[0], name, pieces) else None
        return min(partly[phrase]) if unknown and len(partly[phrase]) == 1 else None

    at = 0
    while at < len(pieces):
        runs = (pieces[at : at + size] for size in range(LONGEST_NAME, 0, -1))
        run, found = next(((r, n) for r in runs if (n := name_of(r))), (pieces[at : at + 1], None))
        piece = joined(run) if found else run[0]
        if found:
            piece.meanings.add(("name", found))
            piece.meanings.update(m for m in run[0].meanings if m[0] in ("number", "date"))
        yield piece
        at += len(run)


def _may_be_name(piece: Piece, name: str, pieces: Sequence[Piece]) -> bool:
    """A category may be called "A", "No" or "Red"."""
    if piece.means("color"):
        colors = [other for other in pieces if other.means("color")]
        lit = any(other.means("setting", "highlight") for other in pieces)
        return lit or (piece.typed == name and piece is not colors[-1])
    grammar = ("glue", "joint", "polarity", "setting", "mark")
    return piece.typed == name or not any(map(piece.means, grammar))


def with_unseen_names(pieces: Sequence[Piece], is_first: bool) -> Iterator[Piece]:
    """Unknown words after "highlight", or in "make ... red", may name what is not drawn yet."""
    at, listing = 0, False
    while at < len(pieces):
        end = next((n for n in range(at, len(pieces)) if pieces[n].meanings), len(pieces))
        if end == at:
            listing = listing and pieces[at].means("joint", "and")
            yield pieces[at]
            at += 1
            continue
        earlier = (p for p in reversed(pieces[:at]) if not p.means("glue", "the", "show"))
        later = (p for p in pieces[end:] if not is_glue(p) or p.means("joint"))
        before, after = next(earlier, None), next(later, None)
        colored = after is not None and after.means("color")
        closed = after is None or after.means("joint") or colored
        listing = closed and (listing or _lights(before))
        # In Japanese, the verb comes last.
        lit = listing or (_lights(after) and before is not None and not pieces[at].typed.isascii())
        painted = before is not None and (
            before.means("glue", "verb") or before.means("setting", "colors")
        )
        if lit or (is_first and painted and colored):
            name = joined(pieces[at:end], guessed=True)
            name.meanings.add(("name", name.typed))
            yield name
        else:
            yield from pieces[at:end]
        at = end


def _lights(piece: Piece | None) -> bool:
    return piece is not None and piece.means("setting", "highlight")

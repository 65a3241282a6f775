"""Cover a run of tokens with the cheapest pieces that do not overlap."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar


class Span(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


P = TypeVar("P", bound=Span)


def tile(
    first: int, last: int, reaching: Callable[[int], Iterable[P]], cost: Callable[[P], float]
) -> list[P]:
    """The pieces between two places, left to right. The search runs from `first` to `last`.

    `reaching` gives the pieces whose far end is at a place. Of equal covers, the one with the
    piece that it gives first is chosen.
    """
    step = 1 if first <= last else -1
    best: dict[int, tuple[float, tuple[P, ...]]] = {first: (0.0, ())}
    for at in range(first + step, last + step, step):
        for piece in reaching(at):
            if before := best.get(piece.start + piece.end - at):
                total = before[0] + cost(piece)
                if at not in best or total < best[at][0]:
                    best[at] = total, (*before[1], piece)
    return list(best[last][1][::step])

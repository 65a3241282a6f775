"""One instruction's mentions. A reader takes those it uses, and none that matter may be left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nl2viz_widget.language.network.mentions import Mention
from nl2viz_widget.networks.measures import Column, Measures, Part

# These may be left over: they change nothing by themselves.
_IDLE_KINDS = ("filler", "joiner", "link")
_IDLE = (
    ("part", "node"),
    ("verb", "show"),
    ("topic", "all"),
    ("topic", "it"),
    ("topic", "them"),
    ("unit", "pixels"),
    ("compare", "="),
)


class Unclear(Exception):
    """These words could name any of these things."""

    def __init__(self, mention: Mention, options: Sequence[str]) -> None:
        self.mention, self.options = mention, options


@dataclass
class Context:
    """The network, and what "it" and "them" mean."""

    measures: Measures
    selection: Sequence[int] = ()
    it: str | None = None
    them: dict[str, Any] | None = None


@dataclass
class Clause:
    mentions: Sequence[Mention]
    context: Context
    taken: set[Mention] = field(default_factory=set)

    @property
    def measures(self) -> Measures:
        return self.context.measures

    def all(self, kind: str, *meanings: Any) -> list[Mention]:
        return [
            mention
            for mention in self.mentions
            if mention.kind == kind
            and (not meanings or mention.meaning in meanings)
            and mention not in self.taken
        ]

    def has(self, kind: str, *meanings: Any) -> bool:
        return bool(self.all(kind, *meanings))

    def take(self, kind: str, *meanings: Any) -> list[Any]:
        """The distinct meanings of all such mentions, in order."""
        found = self.all(kind, *meanings)
        self.taken.update(found)
        return list(dict.fromkeys(mention.meaning for mention in found))

    def take_one(self, kind: str, *meanings: Any) -> Any:
        """The first meaning, or None. Mentions that mean something else stay."""
        found = self.all(kind, *meanings)
        return self.take(kind, found[0].meaning)[0] if found else None

    def use(self, mention: Mention) -> Any:
        self.taken.add(mention)
        return mention.meaning

    def beside(self, mention: Mention, step: int) -> Mention:
        """The mention before (-1) or after (1) this one, passing over filler."""
        place = self.mentions.index(mention) + step
        while 0 <= place < len(self.mentions):
            other = self.mentions[place]
            if other.kind != "filler" and (other.kind, other.meaning) != ("link", "of"):
                return other
            place += step
        return Mention(0, 0, "", "")

    def negated(self) -> bool:
        """Takes "not" and "hide". Two of them cancel out."""
        return bool(self.take("verb", "hide")) != bool(self.take("topic", "not"))

    def column(self, name: str, prefer: Part = "node") -> Column:
        return self.measures.column(name, prefer)

    @property
    def left(self) -> list[Mention]:
        return [
            mention for mention in self.mentions if mention not in self.taken and matters(mention)
        ]


def matters(mention: Mention) -> bool:
    return mention.kind not in _IDLE_KINDS and (mention.kind, mention.meaning) not in _IDLE

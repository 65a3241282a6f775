"""The words of one condition: its operands, its operator, and what links them to a subject."""

from dataclasses import dataclass, field

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import (
    Mention,
    Number,
    Period,
    Text,
    Thing,
    Unknown,
    Value,
)
from nl2viz_widget.language.link.numbers import is_year

_BEFORE_OPERAND = (
    "compare", "not", "verb", "link:is", "link:in", "link:of", "link:from", "link:between",
    "link:named", "link:has", "link:does", "link:to",
)  # fmt: skip
_BETWEEN_OPERANDS = ("link:and", "link:or", "link:to", "stop:comma", "versus")
SEARCHES = ("contains", "starts", "ends")
COPULAS = ("link:is", "link:named", "link:between", "compare")


@dataclass
class Clause:
    """The items from `first` to `last` state one condition."""

    first: int
    last: int
    operands: list[Mention]
    operator: str = ""
    # The kind of column that the operator is about: "older than".
    about: str = ""
    ranged: bool = False
    contrasted: bool = False
    either: bool = False
    negated: bool = False
    # The words between the subject and the operands.
    links: list[Mention] = field(default_factory=list)

    @property
    def compares(self) -> bool:
        return bool(self.operator or self.ranged)

    def is_linked_by(self, *senses: str) -> bool:
        return any(link.has(*senses) for link in self.links)


def gather(sheet: Sheet, at: int) -> Clause:
    clause = Clause(at, at, [sheet[at]])
    while sheet.is_word(clause.first - 1, *_BEFORE_OPERAND):
        word = sheet[clause.first - 1]
        if word.has("link:to") and not word.has("compare") and clause.links:
            break
        clause.first -= 1
        clause.links.append(word)
        clause.negated ^= word.has("not")
        # In "ends with the letter m", the farther word says more.
        if word.has("compare") and (
            not clause.operator or word.has("compare:starts", "compare:ends")
        ):
            clause.operator, _, clause.about = word.meaning("compare").partition(" ")
        if word.has("not") and word.has("not:remove"):
            break
    while True:
        after = sheet.skip(clause.last + 1, 1, *_BETWEEN_OPERANDS)
        joiners = sheet.items[clause.last + 1 : after]
        after = sheet.skip(after, 1, "link:in", "link:from")
        if not joiners or not _are_alike(sheet, clause, after):
            return clause
        is_range = any(word.has("link:to") for word in joiners) or clause.is_linked_by(
            "link:between"
        )
        clause.ranged = is_range and len(clause.operands) == 1
        clause.contrasted |= any(word.has("versus") for word in joiners)
        clause.either |= any(word.has("link:or") for word in joiners)
        clause.operands.append(sheet[after])
        clause.last = after


def _are_alike(sheet: Sheet, clause: Clause, at: int) -> bool:
    one, other = clause.operands[0], sheet[at]
    if isinstance(one, Value) and isinstance(other, Value):
        return one.column == other.column
    if isinstance(one, Value | Text | Unknown):
        return isinstance(other, Value | Text | Unknown) and clause.operator in SEARCHES
    if isinstance(one, Period) or isinstance(other, Period):
        return all(isinstance(item, Period) or is_year(item) for item in (one, other))
    is_compared = clause.operator not in ("", "=")
    return isinstance(one, Number) and isinstance(other, Number) and not is_compared


def take_left(sheet: Sheet, clause: Clause) -> None:
    """The subject is used up, unless it is also shown: "sales by region, without Asia"."""
    at = clause.first - 1
    thing = sheet[at]
    is_shown = sheet.is_word(at - 1, "by") or (isinstance(thing, Thing) and thing.role)
    is_stated = not clause.links or clause.ranged or clause.is_linked_by(*COPULAS, "link:of")
    if not is_shown and (is_stated or sheet.is_word(at - 1, "link:with", "link:has")):
        clause.first = at


def only_groups(sheet: Sheet, clause: Clause) -> bool:
    """Whether the id before the clause is a grouping and not its subject: "by store in 2023"."""
    term = sheet.term(clause.first - 1)
    is_shown = sheet.is_word(clause.first - 2, "by") and clause.is_linked_by(
        "link:in", "link:from", "link:between"
    )
    return is_shown and term is not None and sheet.schema.is_identifier(term)

"""Step 5: hold the query's text values against the stored ones. None of this leaves the machine."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA
from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.llm.sharing.secrets import words_of
from nl2viz_widget.nl2sql.comparisons import Comparison, comparisons
from nl2viz_widget.sources.catalog import StoredValue
from nl2viz_widget.sources.source import Source

MOST_VALUES_CHECKED = 200
MOST_CANDIDATES = 6
# In a shorter word, one letter makes another word: Iran and Iraq.
SHORTEST_WITH_A_TYPO = 6


class Doubt(NamedTuple):
    """A value that its column does not hold, with the likeliest ones that it does."""

    uses: list[Comparison]
    candidates: list[str]


@dataclass
class Findings:
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    # Where other columns hold the doubtful values.
    elsewhere: list[StoredValue] = field(default_factory=list)


def check_literals(tree: exp.Expr, source: Source) -> Findings:
    """Near matches are corrected in `tree`."""
    uses: dict[tuple[str, str, str], list[Comparison]] = {}
    for use in comparisons(tree, source.tables):
        uses.setdefault((use.table.name, use.column.name, use.literal.name), []).append(use)
    findings = Findings()
    for (table, column, text), its_uses in list(uses.items())[:MOST_VALUES_CHECKED]:
        profiled = [str(value) for value in source.profile(table, column).values]
        is_plain = all(isinstance(use.operand, exp.Column) for use in its_uses)
        if (is_plain and text in profiled) or all(_finds_rows(u, source) for u in its_uses[:5]):
            continue
        found = source.find_values([text], [table])
        spellings = [value.value for value in found if value.column == column]
        near = spellings or [value for value in profiled if _is_near(text, value)]
        if len(near) == 1:
            for use in its_uses:
                substitute(use, exp.Literal.string(near[0]))
            note = tr(
                "Read {text!r} as {value!r}, as {column} has it.",
                text=text,
                value=near[0],
                column=column,
            )
            findings.notes.append(note)
        else:
            likeliest = sorted(near or profiled, key=lambda value: -_likeness(text, value))
            findings.doubts.append(Doubt(its_uses, likeliest[:MOST_CANDIDATES]))
            findings.elsewhere += [] if near else found
    return findings


def substitute(use: Comparison, value: exp.Expr) -> None:
    """Put a stored value in the literal's place, folded as the query folds the column."""
    use.value.replace(_with_column(use.operand, value))


def _with_column(operand: exp.Expr, column: exp.Expr) -> exp.Expr:
    return operand.transform(lambda node: column if isinstance(node, exp.Column) else node)


def _finds_rows(use: Comparison, source: Source) -> bool:
    """The engine has the last word: its collation may ignore case or accents."""
    test = _with_column(use.operand, exp.column(use.column.name, quoted=True)).eq(use.value.copy())
    query = exp.select("1").from_(use.table.reference()).where(test).limit(1)
    return bool(source.run(query.sql(source.dialect)).head(1).num_rows)


def _is_near(text: str, value: str) -> bool:
    """The same but for punctuation, a plural, or one slip in a long word."""
    ours, theirs = words_of(text), words_of(value)
    if any(c.isdigit() or c in "+#" for c in text + value):
        return ours == theirs and _marks(text) == _marks(value)
    if ours and "".join(ours) == "".join(theirs):
        return True
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    is_plural = len(short) > 2 and long in (f"{short}s", f"{short}es")
    is_slip = len(short) >= SHORTEST_WITH_A_TYPO and OSA.distance(short, long) == 1
    return is_plural or (is_slip and short[0] == long[0])


def _marks(text: str) -> str:
    return "".join(c for c in text if not (c.isalnum() or c.isspace()))


def _likeness(text: str, value: str) -> float:
    """Codes are mostly initials or beginnings: NY for New York, CA for California."""
    ours, theirs = words_of(text), words_of(value)
    (short, _), (long, words) = sorted(
        [("".join(ours), ours), ("".join(theirs), theirs)], key=lambda pair: len(pair[0])
    )
    initials = "".join(word[0] for word in words)
    is_code = bool(short) and (long.startswith(short) or short == initials)
    return 100 * is_code + 30 * (short[:1] == long[:1]) + fuzz.WRatio(short, long)

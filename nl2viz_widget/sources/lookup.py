"""Find the user's phrases among the stored values: in samples first, then in the whole table."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlglot import exp

from nl2viz_widget.sources.arrow import plain
from nl2viz_widget.sources.catalog import StoredValue, Table
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.engines.engine import Fetch
from nl2viz_widget.sources.keys import SampleOf
from nl2viz_widget.sources.samples import LONGEST_VALUE, fold

MOST_PHRASES_SCANNED = 500
MOST_MATCHES = 1000


def find_values(
    phrases: Collection[str], tables: Sequence[Table], sample: SampleOf, scan: Fetch | None
) -> list[StoredValue]:
    wanted: dict[str, list[str]] = {}
    for phrase in phrases:
        if 0 < len(folded := fold(phrase)) <= LONGEST_VALUE:
            wanted.setdefault(folded, []).append(phrase)
    found: list[StoredValue] = []
    unfinished = []
    for table in tables if wanted else ():
        for column in table.columns:
            if column.kind == "text":
                seen = sample(table.name, column.name)
                for folded in wanted.keys() & seen.spellings.keys():
                    found += [
                        StoredValue(phrase, table.name, column.name, value)
                        for phrase in wanted[folded]
                        for value in seen.spellings[folded]
                    ]
                if not seen.exact:
                    unfinished.append((table, column.name))
    if scan and unfinished:
        names = _words(" ".join(n for table in tables for n in (table.name, *table.column)))
        sought = {text: its for text, its in wanted.items() if not _words(text) <= names}
        for table, name in unfinished if sought else ():
            found += _scanned(sought, table, name, scan)
    # A set has no order, and the same question must always get the same answer.
    places = {phrase: place for place, phrase in enumerate(sorted(phrases))}
    return sorted(dict.fromkeys(found), key=lambda value: places[value.phrase])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", fold(text)))


def _scanned(
    sought: Mapping[str, Sequence[str]], table: Table, name: str, scan: Fetch
) -> Iterator[StoredValue]:
    texts = set()
    for folded in list(sought)[:MOST_PHRASES_SCANNED]:
        for text in (folded, *sought[folded]):
            # SQLite lowers only ASCII letters.
            cases = (text, text.lower(), text.upper(), text.title(), text.capitalize())
            texts |= {case.strip().encode(errors="replace").lower().decode() for case in cases}
    column = exp.column(name, quoted=True)
    folded_column = fill("LOWER(TRIM(CAST(:x AS TEXT)))", x=column)
    query = exp.select(column).distinct().from_(table.reference())
    rows = scan(query.where(folded_column.isin(*sorted(texts))).limit(MOST_MATCHES))
    for value in sorted(map(str, plain(rows.column(0)).to_pylist())):
        for phrase in sought.get(fold(value), ()):
            yield StoredValue(phrase, table.name, name, value)

"""In a file, the spellings of one name are one node, and those of one label are one category."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.reading.tables import ID_NAMES, find_ends
from nl2viz_widget.sources.labels import find_variants, repeats_a_key

# A table, and the name of one of its columns.
Place = tuple[pd.DataFrame, str]


def merge_variants(edges: pd.DataFrame, nodes: pd.DataFrame | None) -> Iterator[str]:
    """Change these tables, which must be our own, and give a note on each change."""
    ends = find_ends(edges)
    others = [(edges, str(name)) for name in edges if name not in ends]
    keys: list[Place] = []
    if nodes is not None:
        key, *rest = sorted(map(str, nodes), key=lambda name: plain(name) not in ID_NAMES)
        keys, others = [(nodes, key)], others + [(nodes, name) for name in rest]
    yield from _merge([(edges, end) for end in ends], keys)
    for place in others:
        yield from _merge([place])


def _merge(places: Sequence[Place], keys: Sequence[Place] = ()) -> Iterator[str]:
    texts = [(table, name) for table, name in (*places, *keys) if table[name].dtype.kind == "O"]
    counts: Counter[Any] = Counter()
    for table, name in texts:
        counts.update(table[name].value_counts().to_dict())
    found = find_variants(places[0][1], counts)
    drawn_as = found.drawn_as
    # Two rows of a table of nodes are two nodes, however alike their names.
    listed = (dict.fromkeys(table[name], 1) for table, name in keys)
    if found.are_words and not any(repeats_a_key(ids, drawn_as) for ids in listed):
        for table, name in texts:
            table[name] = table[name].map(drawn_as).fillna(table[name])
        yield found.merged_note(" / ".join(name for _, name in places))

"""A source's columns, with the index that links words to their names."""

from collections.abc import Sequence
from functools import cached_property

from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.names import NameIndex, name_index
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.spelling import traits


class Schema(Columns):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._concepts: dict[str, list[Thing]] = {}

    @cached_property
    def names(self) -> NameIndex:
        return name_index(self.tables)

    def about(self, concept: str, tables: Sequence[str]) -> ColumnRef | None:
        """The column that "oldest" or "$" is about."""
        if concept == "date":
            return next(iter(self.times(tables)), None)
        if concept not in self._concepts:
            links = self.names.link(Message(concept))
            self._concepts[concept] = [link for link in links if isinstance(link, Thing)]
        things = sorted(self._concepts[concept], key=lambda link: link.cost)
        for table in self.near(tables):
            found = [thing.term for thing in things if isinstance(thing.term, ColumnRef)]
            found += [ref for ref in self.columns(table) if concept in traits(ref.column)]
            for ref in found:
                if ref.table == table and self.is_quantity(ref):
                    return ref
        return None

"""What a model may see in one turn. Each method takes our own objects and gives `Shared` text."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from pydantic import BaseModel
from sqlglot import exp

from nl2viz_widget.charts.spec import ChartSpec
from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.errors import ModelError, NL2VizError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Exchange, Turn
from nl2viz_widget.llm.sharing import Shared, schema
from nl2viz_widget.llm.sharing.errors import LONGEST_REASON, without_values
from nl2viz_widget.llm.sharing.secrets import Phrases, Secrets
from nl2viz_widget.llm.sharing.sql import masked_sql
from nl2viz_widget.llm.sharing.state import masked_state
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.catalog import ForeignKey, StoredValue, Table
from nl2viz_widget.sources.glossary import Example, Glossary
from nl2viz_widget.sources.source import Result, Source

MOST_EXCHANGES = 8
LONGEST_LINE = 1000
SAMPLE_ROWS = 5
MOST_RESULT_COLUMNS = 50


def typed_messages(history: Iterable[Exchange]) -> list[str]:
    """The message of a direct call is ours, and may spell out the call's arguments."""
    return [exchange.message for exchange in history if exchange.typed and exchange.by != "call"]


class Policy:
    def __init__(self, turn: Turn[Any], glossary: Glossary) -> None:
        self.shares_values = settings.share == "samples"
        quotes_data = isinstance(turn.message, Choice) and not turn.message.shareable
        if quotes_data and not self.shares_values:
            raise ModelError(
                tr("That choice may quote your data, so no model sees it. Type it to send it.")
            )
        self.message = Shared(str(turn.message))
        self.today = Shared(f"{turn.now:%Y-%m-%d}")
        self._history = turn.history
        self.own_words = [self.message, *typed_messages(turn.history), *glossary.terms.values()]
        self.secrets = Secrets(Phrases(self.own_words), self.shares_values)
        # The names of the tables, columns and metrics that have been shared.
        self.names: set[str] = set()

    # The user's words

    def history(self) -> list[Shared]:
        """Earlier messages. Replies are computed from the data, so they count as samples."""
        if self.shares_values:
            lines = [f"{exchange.message} => {exchange.reply}" for exchange in self._history]
        else:
            lines = typed_messages(self._history)
        return [Shared(" ".join(line[:LONGEST_LINE].split())) for line in lines[-MOST_EXCHANGES:]]

    def term(self, term: str, meaning: str) -> Shared:
        return Shared(f"{term}: {meaning}")

    def example(self, example: Example) -> Shared:
        return Shared(f"{example.question}\n{example.sql}")

    def echo(self, written: str) -> Shared:
        """What the model wrote, or what we say about that, may go back to it."""
        return Shared(written)

    # The schema

    def dialect(self, source: Source) -> Shared:
        return Shared(schema.ENGINES.get(source.dialect, source.dialect))

    def table(self, table: Table, source: Source) -> Shared:
        """It blocks when samples are shared."""
        sampled = table.columns if self.shares_values else ()
        samples = {c.name: source.profile(table.name, c.name) for c in sampled if c.kind != "other"}
        self.names.update(schema.shown_names(table, self.secrets))
        return Shared(schema.table_line(table, source.dialect, self.secrets, samples))

    def key(self, key: ForeignKey, source: Source) -> Shared:
        tables = source.tables[key.table], source.tables[key.target]
        return Shared(schema.key_line(key, *tables, source.dialect, self.secrets))

    def summary(self, table: Table) -> Shared:
        """A table in plain words, to be embedded."""
        columns = ", ".join(c.name for c in table.columns if not schema.is_named_by_data(c))
        name = "" if table.named_by_data else table.name
        return Shared(f"{name}: {columns}".replace("_", " ")[:LONGEST_LINE])

    def attribute(self, name: str, kind: str, values: Iterable[object], from_data: bool) -> Shared:
        """Of a network's nodes or edges."""
        name = self.secrets.name(name, from_data)
        self.names.add(name)
        distinct = dict.fromkeys(map(str, values if self.shares_values else ()))
        samples = list(islice(distinct, schema.SAMPLE_VALUES))
        return Shared(
            f"{name} ({kind})" + (f" such as {schema.sample(samples)}" if samples else "")
        )

    # Values

    def places(self, found: Iterable[StoredValue], source: Source) -> list[Shared]:
        """Where the data holds what the user typed, and in which spelling."""
        lines = []
        for place in found:
            if self.secrets.may_leave(place.value):
                table = source.tables[place.table]
                column = schema.column_name(table.column[place.column], self.secrets)
                name = f"{schema.own_name(table, self.secrets)}.{column}"
                lines.append(Shared(f"{name} = {exp.convert(place.value).sql(source.dialect)}"))
        return list(dict.fromkeys(lines))

    def rows(self, result: Result) -> list[Shared]:
        if not self.shares_values:
            return []
        columns = result.head(SAMPLE_ROWS).columns[:MOST_RESULT_COLUMNS]
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return [Shared(schema.sample(row)) for row in rows]

    # The chart or network as it is

    def sql(self, query: Query, source: Source) -> Shared:
        text = masked_sql(query, source, self.secrets, self.names)
        known = {name: v for name, v in query.params.items() if self.secrets.may_leave(v)}
        values = [f"-- :{name} is {schema.sample([value])[1:-1]}" for name, value in known.items()]
        return Shared("\n".join([text, *values]))

    def columns(self, result: Result) -> list[Shared]:
        """`sql` must have had the query: an engine names a bare expression after its literals."""
        lines = []
        for column in result.columns[:MOST_RESULT_COLUMNS]:
            quotes = column.name not in self.names and self.secrets.quoted_in(column.name)
            name = self.secrets.name(column.name, column.named_by_data or quotes)
            self.names.add(name)
            lines.append(Shared(f"{name} {column.kind}"))
        return lines

    def kind(self, spec: ChartSpec) -> Shared:
        return Shared(f"{spec.kind} (horizontal)" if spec.horizontal else spec.kind)

    def state(self, state: BaseModel) -> Shared:
        return Shared(json.dumps(masked_state(state, self.secrets, self.names), ensure_ascii=False))

    def reason(self, error: NL2VizError, written: str = "") -> Shared:
        """Why what the model has `written` failed."""
        if self.shares_values:
            return Shared(str(error)[:LONGEST_REASON])
        return Shared(without_values(error, self.names, written))

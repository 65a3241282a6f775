"""The one guard: all SQL, whoever wrote it, must be one read-only query over known tables.

What runs is the checked tree, written out anew without comments, and never the text that came in.
Every name after FROM or JOIN in it is ours: a table's from the catalog, and a step's a fresh one.
"""

import re
from collections.abc import Mapping, Sequence

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from nl2viz_widget.core.errors import QueryError, UnsafeQuery
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.sources.catalog import Table
from nl2viz_widget.sources.errors import as_query_errors
from nl2viz_widget.sources.functions import is_call_in_disguise, is_pure
from nl2viz_widget.sources.quoting import escaping_text
from nl2viz_widget.sources.steps import rename, rename_steps, step_named

LONGEST_SQL = 200_000
MOST_TOKENS = 30_000
DEEPEST_NESTING = 40
# A chain such as a OR b OR c is a level for each link.
DEEPEST_TREE = 500
# The parser backtracks, on some nestings without end.
NODES_A_TOKEN = 20

_OPENING = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE}
_CLOSING = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END}
_QUERY_STARTS = {TokenType.SELECT, TokenType.WITH, TokenType.FROM, TokenType.L_PAREN}
_NOT_READING = (
    exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.TruncateTable, exp.Command, exp.Into, exp.Lock,
    exp.Set, exp.Pragma, exp.Use, exp.Transaction, exp.Commit, exp.Rollback, exp.Describe, exp.Show,
    exp.Summarize, exp.Hint, exp.QueryTransform, exp.SessionParameter, exp.Parameter,
)  # fmt: skip
_RELATIONS = (exp.Table, exp.Subquery, exp.Values, exp.Lateral, exp.Unnest, exp.Explode, exp.Inline)


def guard(sql: str, dialect: str, tables: Mapping[str, Table]) -> exp.Query:
    """The checked query. Each of its tables is named as the catalog names it; see `table_read`."""
    with as_query_errors():
        query = parse(sql, dialect)
        uses = []
        for node in _nodes(query):
            node.comments = None
            _check_node(node, dialect)
            if isinstance(node, exp.Table):
                if step := step_named(node):
                    uses.append((node, step))
                else:
                    _resolve(node, tables)
        rename_steps(query, uses, sql)
        if text := escaping_text(query, dialect):
            raise UnsafeQuery(
                tr("The text {text!r} stands where a keyword belongs.", text=text[:40])
            )
        return query


def _nodes(query: exp.Query) -> list[exp.Expr]:
    nodes, level = [], list[exp.Expr]([query])
    for _ in range(DEEPEST_TREE):
        nodes += level
        if not (level := [child for node in level for child in node.iter_expressions()]):
            break
    if level or sum(isinstance(node, exp.Select) for node in nodes) > DEEPEST_TREE:
        raise RecursionError
    return nodes


def _check_node(node: exp.Expr, dialect: str) -> None:
    if isinstance(node, _NOT_READING) or _assigns(node):
        raise _not_a_query(node.key.upper())
    if isinstance(node, exp.CTE) and not isinstance(node.this, exp.Query | exp.Values):
        raise _not_a_query(node.this.key.upper())
    if isinstance(node, exp.Placeholder) and node.arg_key == "unit":
        raise _not_a_query(f":{node.name}")
    if isinstance(node, exp.Func) and not is_pure(node, dialect):
        raise _refused_function(node)
    if is_call_in_disguise(node, dialect):
        raise _refused_function(exp.Anonymous(this=node.name or node.key))
    if isinstance(node, exp.From | exp.Join | exp.Lateral) and not node.args.get("view"):
        _check_relation(node.this, dialect)
    if isinstance(node, exp.In) and node.args.get("field"):
        raise UnsafeQuery(tr("IN takes a list or a subquery in parentheses."))


def _check_relation(relation: exp.Expr, dialect: str) -> None:
    """After FROM, DuckDB takes `glob` and `histogram` for other functions, which read files."""
    # In PostgreSQL a function is the same one wherever it stands.
    is_plain_call = dialect == "postgres" and isinstance(relation, exp.Func)
    if isinstance(relation, _RELATIONS) or is_plain_call:
        return
    if isinstance(relation, exp.Func):
        raise _refused_function(relation)
    raise _not_a_query(relation.key.upper())


def table_read(node: exp.Table) -> str | None:
    """The catalog's name for a table of a checked query; `None` for a WITH step."""
    name: str | None = node.meta.get("table")
    return name


def point_at(node: exp.Table, table: Table) -> exp.Table:
    """Make `node` name exactly this table, so that the engine cannot take it for another."""
    reference = table.reference()
    rename(node, reference.this)
    for part in ("db", "catalog"):
        node.set(part, reference.args.get(part))
    node.meta["table"] = table.name
    return node


def with_tables(query: exp.Query, places: Mapping[str, exp.Expr]) -> exp.Query:
    """The query, reading some of its tables from other places: a scan, or another name."""
    query = query.copy() if places else query
    for node in query.find_all(exp.Table):
        if place := places.get(table_read(node) or ""):
            node.set("this", place.copy())
            node.set("db", None)
            node.set("catalog", None)
    return query


@as_query_errors()
def parse(sql: str, dialect_name: str) -> exp.Query:
    """One query, not checked yet."""
    dialect = Dialect.get_or_raise(dialect_name)
    if not isinstance(sql, str):
        raise QueryError(tr("The SQL must be text, not {type}.", type=type(sql).__name__))
    if len(sql) > LONGEST_SQL:
        raise QueryError(tr("The SQL is over {most:,} characters. Shorten it.", most=LONGEST_SQL))
    try:
        tokens = dialect.tokenize(sql)
        _check_tokens(tokens)
        if dialect == "duckdb":
            _mark_parameters(tokens, sql)
        statements = dialect.parser(max_nodes=NODES_A_TOKEN * len(tokens) + 2000).parse(tokens, sql)
    except TokenError:
        raise QueryError(tr("The SQL has a quote or a comment that is never closed.")) from None
    except ParseError as error:
        if "number of AST nodes" in str(error):
            raise RecursionError from None
        first = error.errors[0] if error.errors else {}
        raise QueryError(
            tr(
                "The SQL does not parse near {text!r}, on line {line}. Correct it there.",
                text=(first.get("highlight") or "")[:40],
                line=first.get("line") or 1,
            )
        ) from None
    query = statements[0]
    while isinstance(query, exp.Subquery) and query.is_wrapper:
        query = query.this.pop()
    if not isinstance(query, exp.Query):
        raise _not_a_query(query.key.upper() if query else "")
    return query


def _check_tokens(tokens: Sequence[Token]) -> None:
    """Refuse what can be seen without parsing, which takes long on deep nesting."""
    if not tokens:
        raise QueryError(tr("The SQL is empty. Write one SELECT query."))
    if len(tokens) > MOST_TOKENS:
        raise QueryError(
            tr("The SQL is over {most:,} words and signs. Shorten it.", most=MOST_TOKENS)
        )
    if tokens[0].token_type not in _QUERY_STARTS:
        raise _not_a_query(tokens[0].text[:40].upper())
    depth, ended = 0, False
    for token in tokens:
        if any(comment.startswith(("!", "M!")) for comment in token.comments):
            raise UnsafeQuery(tr("A comment that starts with ! can run as code. Remove it."))
        if token.token_type == TokenType.TABLE:
            raise _not_a_query("TABLE")
        if token.token_type == TokenType.SEMICOLON:
            ended = True
        elif ended:
            raise UnsafeQuery(tr("The SQL holds several statements. Keep one SELECT query."))
        depth = max(0, depth + (token.token_type in _OPENING) - (token.token_type in _CLOSING))
        if depth > DEEPEST_NESTING:
            raise RecursionError


def _mark_parameters(tokens: Sequence[Token], sql: str) -> None:
    """DuckDB writes an alias as `name: value`, for which `SELECT :value` would be taken."""
    for token in tokens:
        is_colon = token.token_type == TokenType.COLON
        if is_colon and re.match(r"\s:[^\W\d]", sql[token.start - 1 : token.start + 2]):
            token.token_type = TokenType.PARAMETER


def _assigns(node: exp.Expr) -> bool:
    return isinstance(node, exp.PropertyEQ) and not isinstance(node.parent, exp.Func)


def _not_a_query(word: str) -> UnsafeQuery:
    return UnsafeQuery(tr("Only one read-only SELECT query can run, and {word} is not.", word=word))


def _refused_function(function: exp.Func) -> UnsafeQuery:
    name = function.name if isinstance(function, exp.Anonymous) else function.sql_name()
    return UnsafeQuery(
        tr(
            "The function {name} is not known to be read-only. Use the engine's own functions "
            "on the source's tables.",
            name=name[:80].lower(),
        )
    )


def _resolve(node: exp.Table, tables: Mapping[str, Table]) -> None:
    if isinstance(node.this, exp.Func):
        raise _refused_function(node.this)
    named = isinstance(node.this, exp.Identifier)
    name = ".".join(part.name for part in node.parts)
    table = _find(name, tables)
    if not table and node.db.lower() in ("main", "temp", "public") and not node.catalog:
        table = _find(node.name, tables)
    if not table and name == "df" and len(tables) == 1:
        (table,) = tables.values()
    if not (named and table):
        raise UnsafeQuery(
            tr(
                "There is no table {name!r}. The tables are: {tables}.",
                name=name[:80],
                tables=listing(tables),
            )
        )
    if node.db and (select := node.parent_select):
        for column in select.find_all(exp.Column):
            if column.db == node.db and column.table == node.name:
                column.set("db", None)
    point_at(node, table)


def _find(name: str, tables: Mapping[str, Table]) -> Table | None:
    alike = (table for key, table in tables.items() if key.lower() == name.lower())
    return tables.get(name) or next(alike, None)

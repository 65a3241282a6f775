"""Make sure that quoted text stays quoted when a query is written out.

sqlglot writes some strings and names back bare, such as a unit of time or a type. There they could
hold SQL that the guard never saw.
"""

import re

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType

# A character of the private use area, which means nothing to any SQL.
_MARK = "\ue000"
_BREAKS_OUT = re.compile(r"""['"`();,\\\s]""")
_FROM_QUOTES = (
    exp.Literal, exp.Identifier, exp.Var, exp.DataType, exp.JSONPathPart, exp.RawString,
    exp.ByteString, exp.UnicodeString, exp.National, exp.Heredoc,
)  # fmt: skip


def escaping_text(query: exp.Query, dialect: str) -> str | None:
    """Some text of the query that would be written outside quotes, if there is any."""
    if not _risky(query):
        return None
    marked = query.copy()
    for node, key in _risky(marked):
        node.args[key] = _BREAKS_OUT.sub(rf"\g<0>{_MARK}", node.args[key])
    sql = marked.sql(dialect, copy=False, unsupported_level=ErrorLevel.IGNORE)
    try:
        tokens = Dialect.get_or_raise(dialect).tokenize(sql)
    except TokenError:
        return sql.partition(_MARK)[0][-20:]
    for token in tokens:
        is_quoted = token.token_type == TokenType.IDENTIFIER or "STRING" in token.token_type.name
        if _MARK in "".join(token.comments) or (_MARK in token.text and not is_quoted):
            return token.text.replace(_MARK, " ")
    return None


def _risky(query: exp.Query) -> list[tuple[exp.Expr, str]]:
    return [
        (node, key)
        for node in query.find_all(*_FROM_QUOTES)
        for key, value in node.args.items()
        if isinstance(value, str) and _BREAKS_OUT.search(value)
    ]

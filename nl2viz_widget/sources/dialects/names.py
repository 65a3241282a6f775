"""Quotes around the names that need them, and no others."""

import re
from functools import cache

from sqlglot import Dialect, exp

# The names that these engines take bare. In any other, every name is quoted.
_BARE = {
    "duckdb": re.compile("[A-Za-z_][A-Za-z0-9_]*"),
    "sqlite": re.compile("[A-Za-z_][A-Za-z0-9_]*"),
    "postgres": re.compile("[a-z_][a-z0-9_]*"),
}
# Reserved by one of them, and not known to sqlglot as a keyword.
_RESERVED = """
    add analyse any array asymmetric at authorization autoincrement both by cast check collation
    concurrently constraint current_role deferrable do foreign freeze generated grant group groups
    initially isnull lambda leading nothing notnull of off only order overlaps placing primary raise
    references returning session_user similar symmetric system_user to trailing transaction unpack
    user variadic verbose within without
"""


@cache
def _keywords(dialect: str) -> frozenset[str]:
    known = Dialect.get_or_raise(dialect)
    phrases = [
        *known.tokenizer_class.KEYWORDS,
        *known.generator_class.RESERVED_KEYWORDS,
        *known.parser_class.NO_PAREN_FUNCTION_PARSERS,
        _RESERVED,
    ]
    return frozenset(" ".join(phrases).lower().split())


def quote_names(query: exp.Expr, dialect: str) -> None:
    bare = _BARE.get(dialect)
    for identifier in query.find_all(exp.Identifier):
        name = identifier.name
        is_bare = bare and bare.fullmatch(name) and name.lower() not in _keywords(dialect)
        identifier.set("quoted", not is_bare)

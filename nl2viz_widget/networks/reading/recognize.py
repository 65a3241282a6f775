"""Apart from the readers, so that the magics can ask without importing them."""

import sys


def is_networkx(data: object) -> bool:
    return isinstance(data, getattr(sys.modules.get("networkx"), "Graph", ()))

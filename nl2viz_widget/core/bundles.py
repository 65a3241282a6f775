"""The scripts that are built from `js/entries`."""

from functools import cache
from pathlib import Path

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import tr

FOLDER = Path(__file__).parent.parent / "static"


@cache
def built(name: str) -> bytes:
    """`loader.js`, or `<entry>.js.gz`, which leaves its exports in the variable `nl2viz`."""
    try:
        return (FOLDER / name).read_bytes()
    except FileNotFoundError:
        message = tr("{name} is not built. Install the package again with pip.", name=name)
        raise NL2VizError(message) from None

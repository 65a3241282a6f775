"""What the saved notebook files say of their cells."""

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


class SavedCell(NamedTuple):
    # Empty in a file older than nbformat 4.5.
    id: str
    code: str
    # Among all the cells, with those of Markdown.
    position: int


def code_cells(notebook: str) -> tuple[SavedCell, ...]:
    """Those that hold code, in order. There are none if the file cannot be read."""
    try:
        status = Path(notebook).stat()
        return _read(notebook, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError, LookupError, TypeError):
        return ()


@lru_cache(maxsize=64)
def _read(notebook: str, *version: int) -> tuple[SavedCell, ...]:
    cells = json.loads(Path(notebook).read_bytes())["cells"]
    saved = (
        SavedCell(cell.get("id", ""), "".join(cell["source"]).strip(), position)
        for position, cell in enumerate(cells)
        if cell["cell_type"] == "code"
    )
    return tuple(cell for cell in saved if cell.code)


def holds(notebook: str, cell: str) -> bool:
    return bool(cell) and any(saved.id == cell for saved in code_cells(notebook))


def notebooks_in(folder: Path) -> list[str]:
    return [str(file) for file in folder.glob("*.ipynb")]

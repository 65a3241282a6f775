"""Which kept chat is a cell's own. A chat belongs to one cell of one notebook, on one source."""

from dataclasses import dataclass, replace
from pathlib import Path

from nl2viz_widget.conversation.record import Claim
from nl2viz_widget.conversation.store import Place, Row
from nl2viz_widget.widgets import ipynb
from nl2viz_widget.widgets.hosts import Address

# For each row that this kernel has taken: the cell, and the run of it, that took it last.
_holders: dict[str, tuple[str, str]] = {}


@dataclass
class CellClaim(Claim):
    address: Address
    question: str
    # This kernel's names for the cell and for its run.
    holder: tuple[str, str]
    # Version 1 counted a recipe's calls within the cell, and within the kernel.
    first_call: int
    first_ordinal: int

    def own(self, rows: list[Row]) -> Row | None:
        place = self.place
        alike = [row for row in self._comparable(rows) if row.place.source == place.source]
        # Where a cell makes one call twice, an edit may have changed which is which.
        repeated = {(r.place.notebook, r.place.cell) for r in alike if r.place.call > 1}
        free = [
            row
            for row in alike
            if row.place.call == place.call
            and not self._is_taken(row)
            and (
                row.place.text == place.text or (row.place.notebook, row.place.cell) not in repeated
            )
        ]
        same_id = [row for row in free if row.place.cell == place.cell != ""]
        found = (
            next((row for row in free if row.id in _holders), None)
            or next((row for row in same_id if row.place.notebook == place.notebook), None)
            or self._renamed(same_id)
            or self._by_text(free, alike)
        )
        return found and next(row for row in rows if row.id == found.id)

    def doubtful(self, rows: list[Row]) -> list[Row]:
        place = self.place

        def may_be_own(row: Row) -> bool:
            other = row.place
            if self._is_taken(row):
                return False
            if row.id in _holders or other.cell == place.cell != "":
                return True
            if place.cell and ipynb.holds(other.notebook, other.cell):
                return False
            is_unknown = not (place.cell and other.cell) and other.notebook == place.notebook
            return other.source == place.source or is_unknown

        return [*filter(may_be_own, self._comparable(rows))]

    def take(self, row: str, known: Place | None) -> Place:
        _holders[row] = self.holder
        place = self.place
        if known is None:
            return place
        if known.source is None:
            known = replace(known, cell=known.cell.rpartition("/")[0], ordinal=place.ordinal)
        # A host that knows less must not make the store forget.
        return replace(
            place,
            notebook=place.notebook or known.notebook,
            cell=place.cell or known.cell,
            ordinal=known.ordinal if known.text == place.text else place.ordinal,
            handle=place.handle or known.handle,
        )

    def _comparable(self, rows: list[Row]) -> list[Row]:
        """Version 1 knew no source and no text, and wrote a cell as "id/call" or "#ordinal"."""

        def today(old: Place) -> Place:
            cell, _, call = old.cell.rpartition("/")
            return replace(
                self.place,
                notebook=old.notebook,
                cell=cell,
                call=self.place.call if not cell or call == str(self.first_call) else 0,
                ordinal=self.place.ordinal if old.ordinal == self.first_ordinal else -1,
                handle="",
            )

        return [r._replace(place=today(r.place)) if r.place.source is None else r for r in rows]

    def _is_taken(self, row: Row) -> bool:
        """By another cell of this kernel, or by another call in this run of the cell."""
        cell, run = _holders.get(row.id, (self.holder[0], ""))
        return cell != self.holder[0] or run == self.holder[1]

    def _renamed(self, same_id: list[Row]) -> Row | None:
        """The one notebook that has lost this cell, if no copy of it could be the heir as well."""
        notebook, cell = self.place.notebook, self.place.cell
        lost = [row for row in same_id if not ipynb.holds(row.place.notebook, cell)]
        if len(lost) != 1 or not Path(notebook).is_file():
            return None
        known = {notebook, *(row.place.notebook for row in same_id)}
        others = set(ipynb.notebooks_in(self.address.folder)) - known
        return None if any(ipynb.holds(other, cell) for other in others) else lost[0]

    def _by_text(self, free: list[Row], alike: list[Row]) -> Row | None:
        """Where an id is missing: the cell with the same text, at the same point of the run."""
        place = self.place
        twins = [r for r in alike if (r.place.text, r.place.call) == (place.text, place.call)]
        twins = [row for row in twins if self._is_of_notebook(row)]
        has_twins = self.address.has_twins or len(twins) > 1
        found = [
            row
            for row in twins
            if row in free
            and row.place.ordinal == place.ordinal
            and not self._has_other_id(row.place)
            and not (has_twins and place.handle and row.place.handle not in ("", place.handle))
        ]
        return found[0] if len(found) == 1 else None

    def _has_other_id(self, other: Place) -> bool:
        saved = ipynb.code_cells(self.place.notebook)
        if not other.cell or (saved and not any(cell.id for cell in saved)):
            return False  # an old file's cells get new ids each time that it is opened
        if self.place.cell:
            return True
        if Path(self.place.notebook).is_file() and not ipynb.holds(self.place.notebook, other.cell):
            return True
        # Of two saved twins, the order in which they are run does not say which is which.
        return self.address.has_twins

    def _is_of_notebook(self, row: Row) -> bool:
        notebook = self.place.notebook
        if row.place.notebook:
            return row.place.notebook == notebook
        if not (notebook or row.turns):
            return True  # it holds only the answer to the same text
        # A row that names no notebook is of the only one that asks its question.
        words = self.question.split()
        askers = [
            each
            for each in ipynb.notebooks_in(self.address.folder)
            if any(all(word in cell.code for word in words) for cell in ipynb.code_cells(each))
        ]
        return askers == [notebook] if notebook else len(askers) < 2

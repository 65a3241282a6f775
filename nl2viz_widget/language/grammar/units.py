"""Nothing is converted, so a unit that is asked for must be one that is stored."""

from dataclasses import replace

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.reading import ColumnRef, Term
from nl2viz_widget.query.walk import find
from nl2viz_widget.text.spelling import has_trait, split_name, traits


def read_units(sheet: Sheet) -> None:
    """Read "in euros", "in kg" and "in thousands", and pick the column that is in that unit."""
    for at in range(len(sheet.items) - 1, 0, -1):
        if _names_unit(sheet, at):
            word = sheet[at]
            sheet.put(at - 1, at)
            said = _unit(sheet.text(word)) or sheet.text(word)
            _pick_columns(sheet, said)
            stored = _stored_units(sheet)
            if said in stored:
                continue
            if stored or not word.has("scale"):
                sheet.doubt("conversion", word)
            else:
                note = tr("Values are as stored, not converted to {unit}.", unit=sheet.text(word))
                sheet.notes.append(note)
    words = {_unit(token.text) for token in sheet.message.tokens if token.kind != "mark"}
    for item in sheet.items:
        if isinstance(item, Thing) and len(twins := _twins(sheet, item.term)) > 1:
            sheet.cost += weights.GUESS * words.isdisjoint(twins)


def _names_unit(sheet: Sheet, at: int) -> bool:
    word = sheet[at]
    if not sheet.is_word(at - 1, "link:in") or sheet.term(at + 1):
        return False
    if isinstance(word, Thing):
        # Alone, "euros" links to `price_in_euros`.
        said = split_name(sheet.text(word))
        return len(said) == 1 and _unit(said[0]) in _twins(sheet, word.term)
    return sheet.is_word(at, "unit", "scale") and not word.has("window", "grain", "noun")


def _pick_columns(sheet: Sheet, unit: str) -> None:
    """Swap each named column for its twin in this unit. A follow-up swaps the chart's."""
    for at, item in enumerate(sheet.items):
        if isinstance(item, Thing) and (twin := _twins(sheet, item.term).get(unit)):
            sheet.items[at] = replace(item, term=twin)
    if not any(isinstance(item, Thing) for item in sheet.items):
        for column in _quantities(sheet):
            if twin := _twins(sheet, column).get(unit):
                sheet.items.append(Thing(0, 0, twin))


def _twins(sheet: Sheet, term: Term) -> dict[str, ColumnRef]:
    """By unit, the columns whose names differ from this one's only in their last word, a unit."""
    if not isinstance(term, ColumnRef) or not _last_unit(term.column):
        return {}
    stem = split_name(term.column)[:-1]
    return {
        unit: term.but(column=name)
        for name in sheet.schema.tables[term.table].column
        if split_name(name)[:-1] == stem and (unit := _last_unit(name))
    }


def _quantities(sheet: Sheet) -> list[ColumnRef]:
    terms = [item.term for item in sheet.items if isinstance(item, Thing)]
    if not terms and sheet.question.previous:
        terms = list(sheet.question.previous.measures)
    return list(filter(sheet.schema.is_quantity, find(ColumnRef, *terms)))


def _stored_units(sheet: Sheet) -> set[str]:
    """The units that the measures carry in their names, as `mass_g` does."""
    return {_unit(word) for c in _quantities(sheet) for word in split_name(c.column)[1:]} - {""}


def _last_unit(name: str) -> str:
    words = split_name(name)
    return _unit(words[-1]) if len(words) > 1 else ""


def _unit(text: str) -> str:
    """One spelling for all those of a unit, or nothing if the word is no unit."""
    word = "".join(split_name(text))
    shared = min((trait for trait in traits(word) if trait.startswith("=")), default="")
    return shared or word * has_trait(word, "unit")

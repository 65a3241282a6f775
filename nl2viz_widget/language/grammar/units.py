"""Nothing is converted, so a unit that is asked for must be the one that is stored."""

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.query.walk import find
from nl2viz_widget.text.spelling import has_trait, singular, split_name, traits


def read_units(sheet: Sheet) -> None:
    """Read "in euros", "in kg" and "in thousands"."""
    for at in range(len(sheet.items) - 1, 0, -1):
        word = sheet[at]
        is_unit = sheet.is_word(at, "unit", "scale") and not word.has("window", "grain", "noun")
        if not is_unit or not sheet.is_word(at - 1, "link:in") or sheet.term(at + 1):
            continue
        said = singular(sheet.text(word).casefold())
        stored = _stored_units(sheet)
        if not any(_are_one(unit, said) for unit in stored):
            if stored or word.has("unit:money"):
                sheet.doubt("conversion", word)
            else:
                note = tr("Values are as stored, not converted to {unit}.", unit=sheet.text(word))
                sheet.notes.append(note)
        sheet.put(at - 1, at)


def _stored_units(sheet: Sheet) -> list[str]:
    """The units that the measures carry in their names, as `mass_g` does."""
    terms = [item.term for item in sheet.items if isinstance(item, Thing)]
    if not terms and sheet.question.previous:
        terms = list(sheet.question.previous.measures)
    columns = filter(sheet.schema.is_quantity, find(ColumnRef, *terms))
    return [w for c in columns for w in split_name(c.column)[1:] if has_trait(w, "unit")]


def _are_one(unit: str, said: str) -> bool:
    return unit == said or any(trait.startswith("=") for trait in traits(unit) & traits(said))

"""Numbers and dates held as text: how a column spells them, and how to read that spelling."""

import datetime as dt
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from nl2viz_widget.core.work import now
from nl2viz_widget.sources.codes import are_codes, are_labels

MISSING = frozenset(
    {"", "-", "--", "–", "—", ".", "..", "?", "\\n", "na", "n/a", "n.a.", "<na>", "nan", "nat"}
    | {"null", "(null)", "none", "nil", "missing", "unknown", "#n/a", "#value!", "#div/0!"}
    | {"#ref!", "#num!", "#name?", "#null!", "#nv", "#wert!", "0000-00-00", "0000-00-00 00:00:00"}
)
# A column may hold this share of stray words, such as "pending", and still count as numbers.
STRAY_SHARE = 0.02
# Parsing dates is slow in Python. The engine checks the whole column when a query reads it.
DATES_TRIED = 300

# These patterns mean the same to Python and to DuckDB.
_CURRENCY = "[$€£¥₹₩₽₺₫￥]|US\\$|R\\$|USD|EUR|GBP|CHF|JPY|CNY|kr|zł|円|元"
_SPACE = "[ \u00a0\u202f]"
PADDING = " \t\r\n\u00a0\u3000"
DECORATION = f"{_CURRENCY}|{_SPACE}|[%'’)]"
NEGATIVE = "[(−]"
WIDE, NARROW = "０１２３４５６７８９．，－／：％", "0123456789.,-/:%"
ISO_DATE = r"\d{4}-\d\d-\d\d"
OFFSET = r" ?(Z|UTC|[-+]\d\d(:?\d\d)?)$"
ISO_TIME = rf"{ISO_DATE}[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"

_ISO = re.compile(f"{ISO_DATE}|(?P<time>{ISO_TIME})(?P<offset>{OFFSET})?")
NARROWED = str.maketrans(WIDE, NARROW)
_DIGIT = re.compile(r"\d")
_MAYBE_NUMBER = re.compile(rf"([-+\d.,eE]|{NEGATIVE}|{DECORATION})+")
_UNIT = re.compile(f"{_CURRENCY}|%")
_PAST_NAME = re.compile(
    r"(?i)born|birth|(^|[^a-z])(dob|bday)|died|death|hire|joined|founded|built|geb|生|设立|設立"
)
_FUTURE_NAME = re.compile(
    r"(?i)expir|matur|retire|deadline|(^|[^a-z])(due|until|ends?)($|[^a-z])|到期|期限"
)
_NUMERIC_DAYS = [f"%d{mark}%m{mark}{year}" for year in ("%Y", "%y") for mark in "/-."]
_OTHER_DAYS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"%d{m}{month}{m}{y}" for m in " -/" for month in ("%b", "%B") for y in ("%Y", "%y")),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B") for comma in (",", "")),
    *("%A, %B %d, %Y", "%a, %d %b %Y", "%Y年%m月%d日"),
]
_MONTHS = ["%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%Y年%m月"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_MAYBE_DATE = re.compile(
    r"(\w+, )?(\d{1,4}|[A-Za-z]{3,9})[-/. 年](\d{1,4}|[A-Za-z]{3,9})\b.{0,34}|\d{4}年.{2,20}"
)
# Version numbers, and seasons such as 2001-02, only look like dates.
_VERSION = re.compile(r"\d\.\d+\.\d\d?|\d+\.\d\.\d\d?")


def number_pattern(comma: bool) -> str:
    group, point = (r"\.", ",") if comma else (",", r"\.")
    thousands = rf"[1-9]\d{{0,2}}(({group}|['’]|{_SPACE})\d{{3}})+"
    lakhs = rf"[1-9]\d?({group}\d\d)+{group}\d{{3}}"
    whole = rf"{thousands}|{lakhs}|\d+"
    digits = rf"(({whole})({point}\d*)?|{point}\d+)([eE][-+]\d+|e\d\d?)?"
    amount = f"(({_CURRENCY}){_SPACE}?)?[-−]?{digits}({_SPACE}?({_CURRENCY}|%))?"
    return rf"[-+−]?{amount}|\({amount}\)|{digits}-".replace(r"\d", "[0-9]")


@dataclass(frozen=True)
class Spelling:
    kind: Literal["integer", "float", "date", "datetime"]
    # The decimal mark is a comma.
    comma: bool = False
    # For strptime. ISO 8601 is always understood.
    formats: tuple[str, ...] = ()
    # A time with an offset is read in UTC, and not as its clock is written.
    utc: bool = False
    # The sample held real numbers. The spelling is for any text that turns up in later rows.
    native: bool = False
    # Nothing tells whether the mark in 1.234 parts thousands or decimals.
    doubtful: bool = False
    # Some of the digits are full-width.
    wide: bool = False
    # Some of the times come with an offset.
    offsets: bool = False
    # A year of two digits is the one that ends so in the century up to this.
    last_year: int = 2068

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "float")

    def rivals(self) -> list["Spelling"]:
        """This, and the readings that rows outside the sample may call for. Day first leads."""
        if self.kind == "integer":
            return [self, replace(self, kind="float")]
        orders = [_in_order(self.formats, day_first) for day_first in (True, False)]
        return [replace(self, formats=formats) for formats in dict.fromkeys(orders)]

    def read(self, value: object) -> int | float | dt.date | None:
        """The value that a stored one stands for, or `None` if it is not spelled this way."""
        text = _tidy(str(value))
        try:
            if self.is_number:
                return self._number(text)
            moment = self._moment(text)
        except (ValueError, OverflowError):
            return None
        return moment.date() if moment and self.kind == "date" else moment

    def _number(self, text: str) -> int | float | None:
        if not re.fullmatch(number_pattern(self.comma), text):
            return None
        text = text.replace(".", "").replace(",", ".") if self.comma else text.replace(",", "")
        text = re.sub("^(.*)-$", r"-\1", re.sub(NEGATIVE, "-", re.sub(DECORATION, "", text)))
        return int(text) if self.kind == "integer" else float(text)

    def _moment(self, text: str) -> dt.datetime | None:
        if not (iso := _ISO.fullmatch(text)):
            return next(filter(None, (self._parse(text, form) for form in self.formats)), None)
        if not (self.utc and iso["offset"]):
            return dt.datetime.fromisoformat(iso["time"] or text)
        offset = iso["offset"].strip().replace("UTC", "Z")
        moment = dt.datetime.fromisoformat(iso["time"] + offset)
        return moment.astimezone(dt.UTC).replace(tzinfo=None)

    def _parse(self, text: str, form: str) -> dt.datetime | None:
        moment = _parsed(text, form)
        if moment and "%y" in form:
            return moment.replace(year=self.last_year - (self.last_year - moment.year) % 100)
        return moment


def is_like_date(text: str) -> bool:
    return bool(_ISO.fullmatch(text) or (_MAYBE_DATE.fullmatch(text) and _format_of(text)))


def is_plainly_text(first: Iterable[str]) -> bool:
    """Whether a column's first values already rule out numbers and dates."""
    words = 0
    for value in first:
        text = _tidy(value)
        if text.lower() in MISSING:
            continue
        if not _DIGIT.search(text):
            words += 1
        elif not (_MAYBE_NUMBER.fullmatch(text) or _MAYBE_DATE.fullmatch(text)):
            return True
        if words > 3:
            return True
    return False


def spelling_of(
    name: str, counts: Mapping[str, int], comma: bool | None = False
) -> Spelling | None:
    """How a column with these values spells numbers or dates, if it does.

    `comma` says which decimal mark to assume where both would fit, as in 1,234; `None` if unknown.
    """
    texts, words, strays = [], [], 0
    allowed = STRAY_SHARE * sum(counts.values())
    for value, count in counts.items():
        if (text := _tidy(value)).lower() in MISSING:
            continue
        if _DIGIT.search(text):
            texts.append(text)
        elif (strays := strays + count) > allowed:
            return None
        else:
            words.append(text)
    if not texts or are_labels(words, texts):
        return None
    found = _number_spelling(name, texts, comma) or _date_spelling(texts, _last_year(name))
    return found and replace(found, wide=not set(WIDE).isdisjoint("".join(counts)))


def _tidy(text: str) -> str:
    return (text if text.isascii() else text.translate(NARROWED)).strip(PADDING)


def _number_spelling(name: str, texts: Collection[str], comma: bool | None) -> Spelling | None:
    marks = (bool(comma), not comma)
    fitting = (m for m in marks if all(map(re.compile(number_pattern(m)).fullmatch, texts)))
    if (mark := next(fitting, None)) is None:
        return None
    joined = "\n".join(texts)
    if are_codes(name, texts) or len(set(_UNIT.findall(joined))) > 1:
        return None
    fractional = re.search(r",|\d[eE][-+\d]" if mark else r"\.|\d[eE][-+\d]", joined)
    doubtful = comma is None and bool(re.search("[.,]", joined)) and any(fitting)
    return Spelling("float" if fractional else "integer", comma=mark, doubtful=doubtful)


def _last_year(name: str) -> int:
    """Nobody is born in the future, and few other dates lie far ahead."""
    ahead = 0 if _PAST_NAME.search(name) else 60 if _FUTURE_NAME.search(name) else 20
    return now().year + ahead


def _date_spelling(texts: Collection[str], last_year: int) -> Spelling | None:
    examples, offsets, timed = {}, set(), False
    for text in texts:
        if iso := _ISO.fullmatch(text):
            offsets.add(iso["offset"])
            timed |= bool(iso["time"])
        elif _MAYBE_DATE.fullmatch(text) and not _VERSION.fullmatch(text):
            examples[re.sub(r"(?<!\d)\d\d?(?!\d)", "1", text).translate(_ZEROS)] = text
        else:
            return None
    if all(re.fullmatch(r"\d{4}[-/]\d\d", t) and int(t[2:4]) + 1 == int(t[5:]) for t in texts):
        return None
    formats: list[str] = []
    for text in examples.values():
        if not any(_parsed(text, form) for form in _both_orders(formats)):
            if not (found := _format_of(text)):
                return None
            formats.append(found)
    timed |= any(":" in form for form in formats)
    # DuckDB's %Y also takes two digits, so the short years are tried first.
    formats.sort(key=lambda form: "%y" not in form)
    guess = Spelling("datetime" if timed else "date", formats=tuple(formats), offsets=any(offsets))
    if any("%y" in form for form in formats):
        guess = replace(guess, last_year=last_year)
    tried = list(texts)[:: len(texts) // DATES_TRIED + 1]
    return next((rival for rival in guess.rivals() if all(map(rival.read, tried))), None)


_ZEROS = str.maketrans("123456789", "0" * 9)


def _format_of(text: str) -> str | None:
    clocks = _CLOCKS[1:] if ":" in text else _CLOCKS[:1]
    days = [*_both_orders(_NUMERIC_DAYS), *_OTHER_DAYS]
    forms = [day + clock for day in days for clock in clocks] + _MONTHS
    # strptime compiles each format anew, so those with other punctuation are not tried.
    marks = set(re.sub(r"\w", "", text))
    likely = (form for form in forms if set(re.sub(r"[%\w]", "", form)) == marks)
    return next((form for form in likely if _parsed(text, form)), None)


def _in_order(formats: Collection[str], day_first: bool) -> tuple[str, ...]:
    order = r"%d\1%m" if day_first else r"%m\1%d"
    return tuple(re.sub(r"^%[dm](.)%[dm]", order, form) for form in formats)


def _both_orders(formats: Collection[str]) -> tuple[str, ...]:
    return _in_order(formats, day_first=True) + _in_order(formats, day_first=False)


def _parsed(text: str, form: str) -> dt.datetime | None:
    try:
        return dt.datetime.strptime(text, form)
    except ValueError:
        return None

"""Labels that are one and the same but for case, Unicode form, width, padding or a full stop."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.sources.codes import is_code_name

LONGEST_LABEL = 200
GROUPS_SHOWN = 3
_KEY_NAME = re.compile(r"(?i)(^|[^a-z])(key|token|hash|slug|password|url|path|symbol|genotype)s?$")


class Variants(NamedTuple):
    # The spellings of each label that has several. The one to draw comes first.
    groups: Sequence[Sequence[str]] = ()
    # They are words, and so can be merged unasked.
    are_words: bool = False

    @property
    def drawn_as(self) -> dict[str, str]:
        return {other: first for first, *others in self.groups for other in others}

    def listed(self) -> str:
        return listing((" = ".join(map(repr, group[:5])) for group in self.groups), GROUPS_SHOWN)

    def merged_note(self, column: str) -> str:
        return tr(
            "In {column}, spellings of one label are drawn as the first: {labels}.",
            column=column,
            labels=self.listed(),
        )


def repeats_a_key(counts: Mapping[str, int], drawn_as: Mapping[str, str]) -> bool:
    """Whether two rows of a lookup table would get one key, and double the rows that they join."""
    is_unique = all(count == 1 for count in counts.values())
    return is_unique and len({drawn_as.get(label, label) for label in counts}) < len(counts)


def find_variants(name: str, counts: Mapping[str, int]) -> Variants:
    """Among codes such as `aB3` and `Ab3`, case tells one from another."""
    labels = [label for label in counts if isinstance(label, str) and len(label) <= LONGEST_LABEL]
    if not (groups := _groups(labels, ignore_case=True)):
        return Variants()
    are_codes = bool(is_code_name(name) or _KEY_NAME.search(name))
    are_codes |= sum(map(_are_codes, groups)) * 2 > len(groups)
    if are_codes:
        groups = _groups(labels, ignore_case=False)
    are_letters = sum(map(_are_letters, groups)) * 2 > len(groups)
    for group in groups:
        group.sort(key=lambda text: (not _is_tidy(text), -counts[text], not text.istitle(), text))
    groups.sort(key=lambda group: (-sum(map(counts.__getitem__, group)), group))
    return Variants(groups, not (are_codes or are_letters))


def spare_spellings(name: str, labels: pa.Array) -> int:
    """How many fewer these distinct labels are once they are merged."""
    if len(labels) < 2:
        return 0
    short = labels.filter(pc.less_equal(pc.utf8_length(labels), LONGEST_LABEL))
    if len(pc.unique(_keys(short, ignore_case=True))) == len(short):
        return 0
    return len(find_variants(name, dict.fromkeys(short.to_pylist(), 1)).drawn_as)


def _keys(labels: pa.Array, ignore_case: bool) -> pa.Array:
    keys = pc.utf8_normalize(labels, "NFKD")
    if ignore_case:
        keys = pc.replace_substring(pc.utf8_lower(pc.utf8_upper(keys)), "ß", "ss")
    keys = pc.replace_substring_regex(keys, r"[\x{200b}\x{feff}\x{ad}]", "")
    keys = pc.utf8_trim_whitespace(pc.replace_substring_regex(keys, r"\s+", " "))
    return pc.replace_substring_regex(keys, r"([^.。 ]) ?[.。]$", r"\1")


def _groups(labels: Sequence[str], ignore_case: bool) -> list[list[str]]:
    keys = _keys(pa.array(labels, pa.string()), ignore_case)
    if len(pc.unique(keys)) == len(labels):
        return []
    by_key = defaultdict(list)
    for key, label in zip(keys.to_pylist(), labels, strict=True):
        by_key[key].append(label)
    return [group for key, group in by_key.items() if key and len(group) > 1]


def _are_codes(spellings: Sequence[str]) -> bool:
    """Letters run together with digits, or in cases that no word has."""
    texts = {unicodedata.normalize("NFKC", text).strip() for text in spellings}
    if len(texts) == 1 or not all(re.fullmatch(r"[!-~]+", text) for text in texts):
        return False
    odd = [t for t in texts if not (t.islower() or t.isupper() or t.istitle())]
    is_short = max(map(len, texts)) < 4
    return any(map(str.isdigit, "".join(texts))) or len(odd) > (not is_short)


def _are_letters(spellings: Sequence[str]) -> bool:
    """`m` and `M` may be one sex, or two units."""
    texts = {text.strip() for text in spellings}
    if len(texts) == 1 or not all(map(str.isascii, texts)):
        return False
    return all(len(text) == 1 for text in texts) or (
        all(len(text) == 2 and text[0].lower() == text[1].lower() for text in texts)
    )


def _is_tidy(text: str) -> bool:
    return text == " ".join(unicodedata.normalize("NFKC", text).split()) and text.isprintable()

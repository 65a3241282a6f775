"""Text that looks like numbers, and yet names things."""

import re
from collections.abc import Collection

# As sections and versions are numbered.
OUTLINE = r"\d+(\.(0|[1-9]\d?))?"
# So few whole numbers are a scale, on which a word is one more step.
MOST_STEPS = 30

# Leading zeros, and more digits than an integer holds, mark a code and not a quantity.
_CODE = re.compile(r"^(0\d.*|\d{19,}|\+\d{9,})$", re.MULTILINE)
_CODE_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|code|zip|zipcode|postcode|postal|phone|telephone|fax|isbn|ssn|sku)$"
    r"|(^|[^a-z])(version|ver|release|revision|firmware|model)$"
    r"|phone|邮编|电话|版本|型号|郵便番号|電話|バージョン|型番)|[a-z](Id|ID|Code|Version)$"
)
_OUTLINE_NAME = re.compile(
    r"(?i)(^|[^a-z])(section|clause|chapter|paragraph|article|item|question|task|step|wbs|ref"
    r"|account|icd\d*|no|number)\.?$|章|条|编号|番号"
)
_AMOUNT_NAME = re.compile(
    r"(?i)(^|[^a-z])(amount|price|cost|sale|revenue|profit|total|fee|tax|shipping|freight|postage"
    r"|discount|budget|salary|income|balance|weight|height|length|width|rate|ratio|score|value"
    r"|qty|quantity|unit|hour|temp|temperature|usd|eur)s?($|[^a-z])|[额額价価费費]|数量|売上"
)
_SIZE = re.compile(r"(?i)[2-6]?X{0,4}[SL]|M|OS|one size|small|medium|large")
# Words that stand for a number that nobody has.
_PLACEHOLDER = re.compile(
    r"(?i)\W*(pending|tb[acd]|t\.b\.[acd]|err(or)?|n\.?[ad]|n/[ad]|k\.?a|void|blank|empty|x+|refused"
    r"|skipped|absent|unsure|unk|invalid|undefined|(not|no|don.t) .*|不明|未知|未定|无|なし)?\W*"
)


def is_code_name(name: str) -> bool:
    return bool(_CODE_NAME.search(name))


def is_amount_name(name: str) -> bool:
    return bool(_AMOUNT_NAME.search(name)) and not is_code_name(name)


def is_size(text: str) -> bool:
    """As of clothes. In lower case, `s`, `m` and `l` are more often units."""
    return bool(_SIZE.fullmatch(text)) and text not in ("s", "m", "l")


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(text))


def are_codes(name: str, numbers: Collection[str]) -> bool:
    return bool(
        is_code_name(name) or _CODE.search("\n".join(numbers)) or are_outline_numbers(name, numbers)
    )


def are_outline_numbers(name: str, numbers: Collection[str]) -> bool:
    """Whether 1.10 is the tenth part of 1 here, and not another spelling of 1.1."""
    tens = [text for text in numbers if re.fullmatch(r"\d+\.[1-9]0", text)]
    if not tens or is_amount_name(name) or not all(re.fullmatch(OUTLINE, n) for n in numbers):
        return False
    if is_code_name(name) or _OUTLINE_NAME.search(name):
        return True
    # People write a price as 2.5 and as 2.50, but an outline gets to 2.50 only through 2.49.
    held = set(numbers)
    twins = [text for text in tens if text[:-1] in held]
    return bool(twins) and all(
        text.endswith(".10") or f"{text[:-2]}{int(text[-2:]) - 1}" in held for text in twins
    )


def are_labels(words: Collection[str], numbers: Collection[str]) -> bool:
    """Whether a few words among numbers are values too, as XL is among sizes from 1 to 9."""
    is_scale = len(numbers) <= MOST_STEPS and all(map(str.isdecimal, numbers))
    return any(is_size(w) or (is_scale and not is_placeholder(w)) for w in words)

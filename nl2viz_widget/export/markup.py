"""Text that stays text in XML and HTML."""

import html
import re

# XML cannot hold these, even as references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACES = str.maketrans({"\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


def legal(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)


def escaped(text: object) -> str:
    """For an element's content, or an attribute's value between double quotes."""
    return html.escape(legal(str(text))).translate(_SPACES)


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """`content` is markup already. An underscore in an attribute's name stands for a hyphen."""
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{escaped(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"

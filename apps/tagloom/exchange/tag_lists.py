"""A list of tags in one cell or one line. A backslash escapes the separator, and itself."""

import re
from collections.abc import Iterable
from functools import cache


def join_tags(names: Iterable[str], separator: str = "|") -> str:
    return separator.join(escape(name, separator) for name in names)


def escape(name: str, separator: str) -> str:
    return name.replace("\\", "\\\\").replace(separator, f"\\{separator}")


def split_tags(text: str, separator: str = "|") -> list[str]:
    if "\\" in text:
        piece, escaped = _patterns(separator)
        pieces = [escaped.sub(r"\1", each) for each in piece.findall(text)]
    else:
        pieces = text.split(separator)
    return [name for name in map(str.strip, pieces) if name]


@cache
def _patterns(separator: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(rf"(?:\\[\\{separator}]|[^{separator}])+"), re.compile(
        rf"\\([\\{separator}])"
    )

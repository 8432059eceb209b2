"""How lists of tags and other text are written into a table's cells, and read back."""

import re
from collections.abc import Iterable

# A spreadsheet would run a cell that starts with one of these signs. Apostrophes before the sign
# count too, so that a text's own are told apart from the one that guards it.
FORMULA = re.compile(r"'*[=+\-@\t\r＝＋－＠]")
PIECE = re.compile(r"(?:\\[\\|]|[^|])+")
ESCAPED = re.compile(r"\\([\\|])")


def join_tags(names: Iterable[str]) -> str:
    return "|".join(name.replace("\\", "\\\\").replace("|", "\\|") for name in names)


def split_tags(cell: str) -> list[str]:
    names = (ESCAPED.sub(r"\1", piece).strip() for piece in PIECE.findall(cell))
    return [name for name in names if name]


def guard(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell

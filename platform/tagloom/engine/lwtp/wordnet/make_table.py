"""Generate the table of nouns from WordNet 3.0's database files (Debian: wordnet-base).

python -m tagloom.engine.lwtp.wordnet.make_table /usr/share/wordnet
"""

import json
import lzma
import sys
from pathlib import Path

from tagloom.engine.lwtp.wordnet import TABLE_FILE, Nouns

HYPERNYM_POINTERS = ("@", "@i")


def records(path: Path) -> list[list[str]]:
    """Each line's fields, without the indented licence and the glosses."""
    lines = path.read_text().splitlines()
    return [line.partition(" | ")[0].split() for line in lines if not line.startswith(" ")]


def make_table(folder: Path) -> Nouns:
    synsets = records(folder / "data.noun")
    number = {fields[0]: position for position, fields in enumerate(synsets)}
    return Nouns(
        senses={
            fields[0]: [number[offset] for offset in fields[-int(fields[2]) :]]
            for fields in records(folder / "index.noun")
        },
        hypernyms=[
            [
                number[fields[at + 1]]
                for at, field in enumerate(fields)
                if field in HYPERNYM_POINTERS
            ]
            for fields in synsets
        ],
        singulars={fields[0]: fields[1] for fields in records(folder / "noun.exc")},
    )


if __name__ == "__main__":
    table = json.dumps(make_table(Path(sys.argv[1])), separators=(",", ":"))
    TABLE_FILE.write_bytes(lzma.compress(table.encode()))

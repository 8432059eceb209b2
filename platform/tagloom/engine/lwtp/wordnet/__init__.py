"""Whether a tag names a thing or its surroundings, by WordNet's nouns (see LICENSE here)."""

import json
import lzma
import re
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TypedDict

TABLE_FILE = Path(__file__).with_name("nouns.json.xz")


class Kind(StrEnum):
    OBJECT = "object"
    SCENE = "scene"  # also materials, and whatever else has no outline
    UNKNOWN = "unknown"


class Nouns(TypedDict):
    senses: dict[str, list[int]]  # a noun's synsets, commonest first
    hypernyms: list[list[int]]  # by synset
    singulars: dict[str, str]  # of irregular plurals


# A sense has the kind of the closest of these, given as (noun, sense number), above it.
ANCHORS = {
    Kind.OBJECT: [("whole", 2), ("body_part", 1), ("food", 2), ("people", 1), ("animal_group", 1)],
    Kind.SCENE: [
        ("entity", 1),
        ("area", 5),
        ("fabric", 1),
        ("grass", 1),
        ("surface", 1),
        ("way", 6),
    ],
}
PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))


def kind_of(tag: str) -> Kind:
    """The kind of the tag's commonest sense, unless several of the others outvote it."""
    words = re.split(r"[\s_]+", tag.strip().casefold())
    # The last word of an English compound says what it is: a red car is a car.
    senses = _senses("_".join(words)) or _senses(words[-1])
    votes: dict[Kind, float] = {}
    for rank, synset in enumerate(senses, 1):
        kind = _kind_of_synset(synset)
        votes[kind] = votes.get(kind, 0) + rank**-1.5
    return max(votes, key=votes.__getitem__, default=Kind.UNKNOWN)


def _senses(word: str) -> list[int]:
    nouns = _nouns()
    regular = [word.removesuffix(end) + base for end, base in PLURAL_ENDINGS if word.endswith(end)]
    forms = [word, nouns["singulars"].get(word, word), *regular]
    # Of a plural with entries of its own, such as "legs", the singular is the richer entry.
    return max((nouns["senses"].get(form, []) for form in forms), key=len)


def _kind_of_synset(synset: int) -> Kind:
    anchors, level = _anchors(), [synset]
    while level:
        for each in level:
            if each in anchors:
                return anchors[each]
        level = [above for each in level for above in _nouns()["hypernyms"][each]]
    return Kind.UNKNOWN


@cache
def _anchors() -> dict[int, Kind]:
    senses = _nouns()["senses"]
    return {senses[noun][n - 1]: kind for kind, nouns in ANCHORS.items() for noun, n in nouns}


@cache
def _nouns() -> Nouns:
    nouns: Nouns = json.loads(lzma.decompress(TABLE_FILE.read_bytes()))
    return nouns

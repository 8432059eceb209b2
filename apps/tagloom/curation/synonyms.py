"""Pairs of tags that may well mean the same."""

import re
from collections import defaultdict
from itertools import combinations

import numpy as np

from tagloom.engine.index import Index
from tagloom.engine.tagprop.spaces import about, centre_of
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary, name_key, vocabulary_at
from tagloom.suggestions.names import names_at

LISTED = 30
ALIKE = 0.6  # the cosine of two names' vectors, seen from the mean of all


def likely_synonyms(project: Project) -> list[tuple[str, str]]:
    """Those spelt alike, then those that the image model reads alike."""
    revision = Revision.read(project.pk)
    vocabulary = vocabulary_at(revision)
    columns = list(vocabulary.columns_in_use())
    spelt: defaultdict[str, list[int]] = defaultdict(list)
    for column in columns:
        spelt[_stem(vocabulary.names[column])].append(column)
    pairs = [pair for alike in spelt.values() for pair in combinations(alike[:5], 2)]

    vectors = names_at(revision, project.extractor, project.feature_length)[columns]
    if len(columns) > 1 and vectors.any():
        vectors = about(vectors, centre_of(vectors))
        found = Index.of(vectors).search(vectors, 2)
        for row in np.argsort(-found.similarities[:, 1])[: 4 * LISTED].tolist():
            if found.similarities[row, 1] > ALIKE:
                first, second = sorted(columns[each] for each in found.index[row].tolist())
                pairs.append((first, second))
    distinct = [pair for pair in dict.fromkeys(pairs) if not _are_told_apart(vocabulary, *pair)]
    return [(vocabulary.names[a], vocabulary.names[b]) for a, b in distinct[:LISTED]]


def _stem(name: str) -> str:
    return re.sub(r"(?<=...)(ies|es|s|y|e)$", "", re.sub(r"[\s_-]+", "", name_key(name)))


def _are_told_apart(vocabulary: Vocabulary, first: int, second: int) -> bool:
    rules, a, b = vocabulary.rules, vocabulary.ids[first], vocabulary.ids[second]
    return a in rules.ancestors(b) or b in rules.ancestors(a) or a in rules.rivals(b)

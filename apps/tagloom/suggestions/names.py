"""Tags as vectors in the space of the pictures, so that a tag is useful before anyone uses it."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from django.db import transaction

from tagloom.core.caches import RevisionCache
from tagloom.engine.arrays import Floats, unit_rows
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.suggestions.features import THREADS, Extractor, pack, unpack
from tagloom.suggestions.models import TextFeature

READ_AT_ONCE = 2000
EMBED_AT_ONCE = 16 * THREADS


def prompts(name: str, description: str) -> list[str]:
    """A tag's vector is the mean of these texts'. A description can tell what a name cannot."""
    plain = f"a photo of {name.replace('_', ' ').lower()}."
    return [plain, f"{plain} {description}", description] if description else [plain]


def _all_prompts(vocabulary: Vocabulary) -> list[list[str]]:
    return list(map(prompts, vocabulary.names, vocabulary.descriptions))


def _read(extractor_key: str, texts: Iterable[str]) -> dict[str, bytes]:
    wanted = list(texts)
    found: dict[str, Any] = {}
    for start in range(0, len(wanted), READ_AT_ONCE):
        chunk = wanted[start : start + READ_AT_ONCE]
        stored = TextFeature.objects.filter(extractor=extractor_key, text__in=chunk)
        found.update(stored.values_list("text", "vector"))
    return found


def embed_missing(project: Project, extractor: Extractor, progress: Progress) -> None:
    if extractor.describe_text is None:
        return
    with ThreadPoolExecutor(THREADS) as pool:
        for texts in _missing(project, extractor.key, progress):
            features = [
                TextFeature(extractor=extractor.key, text=text, vector=pack(vector))
                for text, vector in zip(
                    texts, pool.map(extractor.describe_text, texts), strict=True
                )
            ]
            with transaction.atomic():
                Revision.lock(project.pk).advance("training")
                TextFeature.objects.bulk_create(features, ignore_conflicts=True)


def _missing(project: Project, extractor_key: str, progress: Progress) -> Iterator[list[str]]:
    """A few at a time, and the newest first: someone is waiting for a tag just created."""
    listed_at, missing, done = -1, list[str](), 0
    while True:
        if (revision := Revision.read(project.pk)).vocabulary != listed_at:
            texts = dict.fromkeys(chain.from_iterable(_all_prompts(vocabulary_at(revision))))
            stored = _read(extractor_key, texts)
            listed_at, missing = revision.vocabulary, [each for each in texts if each not in stored]
        if not missing:
            return
        progress.report("Reading the tags' names", done / (done + len(missing)))
        yield missing[-EMBED_AT_ONCE:]
        del missing[-EMBED_AT_ONCE:]
        done += EMBED_AT_ONCE


@dataclass(frozen=True)
class Names:
    vectors: Floats  # (tags, length); zeros for a tag that is not embedded yet
    stored: Mapping[str, bytes]

    @classmethod
    def read(
        cls, vocabulary: Vocabulary, extractor_key: str, length: int, earlier: "Names | None" = None
    ) -> "Names":
        texts_of, known = _all_prompts(vocabulary), dict(earlier.stored if earlier else {})
        known |= _read(extractor_key, {text for each in texts_of for text in each} - known.keys())
        vectors = np.zeros((len(vocabulary), length), np.float32)
        for column, texts in enumerate(texts_of):
            for text in filter(known.__contains__, texts):
                vectors[column] += unpack(known[text])
        return cls(unit_rows(vectors), known)


_names = RevisionCache[Names](size=16)


def names_at(revision: Revision, extractor_key: str, length: int) -> Floats:
    """The vectors of at least the tags that this revision knows."""
    return _names.get(
        (revision.pk, extractor_key),
        revision.vocabulary + revision.training,
        lambda earlier: Names.read(vocabulary_at(revision), extractor_key, length, earlier),
    ).vectors

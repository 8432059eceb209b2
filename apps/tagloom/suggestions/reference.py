"""LWTP's label supplement: hints from a reference collection, here or on another server."""

import base64
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np
from django.core.exceptions import ValidationError
from rest_framework import serializers
from scipy.sparse import csr_array, lil_array, vstack

from tagloom.annotations.serializers import TagNames
from tagloom.core.errors import explain
from tagloom.core.outbound import OutboundError, post_json
from tagloom.core.validation import require, validated
from tagloom.engine.arrays import Floats
from tagloom.engine.lwtp.supplement import hints_from
from tagloom.jobs.kinds import JobError, Progress
from tagloom.projects import policy
from tagloom.projects.models import Project, Revision, Role
from tagloom.projects.vocabulary import Vocabulary
from tagloom.suggestions.dataset import Dataset
from tagloom.suggestions.features import pack
from tagloom.suggestions.models import LwtpSettings
from tagloom.suggestions.similar import MAX_VECTORS, Similar, similar_images

CONSULTED = 10  # reference images for each of ours

Search = Callable[[Floats], list[list[Similar]]]


class _Found(serializers.Serializer[Any]):
    similarity = serializers.FloatField(min_value=-1.1, max_value=1.1)
    tags = TagNames()


class _Reply(serializers.Serializer[Any]):
    results = serializers.ListField(
        child=serializers.ListField(child=_Found(), max_length=CONSULTED)
    )


def version(settings: LwtpSettings) -> object:
    """Changes whenever the reference collection may have."""
    if settings.reference_project_id:
        return settings.reference_project_id, Revision.read(settings.reference_project_id).results
    return uuid4() if settings.reference_url else None


def hints(data: Dataset, vectors: Floats, progress: Progress) -> csr_array:
    """A row of hints for each vector. Only tags that this project has are borrowed."""
    parts = [csr_array((0, len(data.vocabulary)), dtype=np.float32)]
    try:
        search = _search(LwtpSettings.of(data.project), data.project.extractor)
        for start in range(0, len(vectors), MAX_VECTORS):
            progress.report("Consulting the reference collection", start / len(vectors))
            parts.append(_as_hints(search(vectors[start : start + MAX_VECTORS]), data.vocabulary))
    except ValidationError as error:
        raise JobError(f"The reference collection cannot be used. {explain(error)}") from error
    return vstack(parts, format="csr")


def _search(settings: LwtpSettings, extractor_key: str) -> Search:
    if settings.reference_url:
        return partial(_ask_server, settings, extractor_key)
    chosen, user = Project.objects.filter(pk=settings.reference_project_id or 0), settings.chosen_by
    require(chosen.exists(), "Its project is in the bin. Restore it, or choose another.")
    project = user and user.is_active and policy.reachable(user, chosen, Role.REVIEWER).first()
    if not project:
        raise ValidationError("The manager who chose it may no longer read it. Choose it again.")
    return partial(similar_images, project, extractor_key, count=CONSULTED)


def _ask_server(settings: LwtpSettings, extractor_key: str, vectors: Floats) -> Any:
    body = {
        "extractor": extractor_key,
        "vectors": [base64.b64encode(pack(vector)).decode() for vector in vectors],
        "n": CONSULTED,
    }
    url = f"{settings.reference_url.rstrip('/')}/similar/"
    try:
        results = validated(_Reply, post_json(url, body, settings.reference_token))["results"]
    except OutboundError as error:
        raise ValidationError(str(error)) from error
    except serializers.ValidationError as error:
        raise ValidationError(f"{url} does not answer like a Tagloom server.") from error
    if len(results) != len(vectors):
        raise ValidationError(f"{url} did not answer for every image.")
    return results


def _as_hints(found: list[list[Similar]], vocabulary: Vocabulary) -> csr_array:
    similarities = np.full((len(found), CONSULTED), -np.inf, np.float32)
    tags = lil_array((similarities.size, len(vocabulary)), dtype=np.float32)
    for row, neighbours in enumerate(found):
        for place, neighbour in enumerate(neighbours):
            similarities[row, place] = neighbour["similarity"]
            for name in filter(vocabulary.__contains__, neighbour["tags"]):
                tags[row * CONSULTED + place, vocabulary.column_of(name)] = 1
    places = np.arange(similarities.size).reshape(similarities.shape)
    return hints_from(places, similarities, tags.tocsr())

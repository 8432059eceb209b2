"""Derive images' resulting tags from their answers. Nothing else writes results."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Count, Q, QuerySet

from tagloom.annotations.drafts import TagValues
from tagloom.annotations.models import Answer, ResultingTag, Submission
from tagloom.annotations.signals import results_changed
from tagloom.core.signals import send_on_commit
from tagloom.core.sql import insert_rows
from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary


def derive_results(revision: Revision, image_ids: Collection[int]) -> None:
    """For each tag, the newest answer that counts stands. A submission that counts finishes.

    `revision` is locked, so the results and their place in the order of changes commit together.
    """
    answers = Answer.objects.counted().filter(image__in=image_ids).order_by("pk")
    values = by_image(answers.values_list("image", "tag", "value"))
    results = [(image_id, *result) for image_id in values for result in values[image_id].items()]
    ResultingTag.objects.filter(image__in=image_ids).delete()
    insert_rows(ResultingTag, ("image", "tag", "present"), results)

    submissions = Submission.objects.filter(image__in=image_ids, surplus=False)
    newest_tag_of = dict(submissions.values_list("image", "newest_tag_id"))
    alike = defaultdict(list)
    for image_id in image_ids:
        alike[newest_tag_of.get(image_id)].append(image_id)
    revision.advance("results", len(image_ids))
    for newest_tag_id, ids in alike.items():
        Image.objects.filter(pk__in=ids).update(
            finished=newest_tag_id is not None,
            newest_tag_id=newest_tag_id or 0,
            revision=revision.results,
        )
    tag_ids = {tag_id for _, tag_id, present in results if present}
    send_on_commit(results_changed, project_id=revision.pk, tag_ids=tag_ids)


def results_of(images: Iterable[int] | QuerySet[Image]) -> defaultdict[int, TagValues]:
    rows = ResultingTag.objects.filter(image__in=images).values_list("image", "tag", "present")
    return by_image(rows)


def by_image(rows: Iterable[tuple[int, int, Any]]) -> defaultdict[int, TagValues]:
    values: defaultdict[int, TagValues] = defaultdict(dict)
    for image_id, tag_id, value in rows:
        values[image_id][tag_id] = value
    return values


def names_with(value: bool, values: TagValues, vocabulary: Vocabulary) -> list[str]:
    """The sorted names of the tags that are answered yes, or of those that are answered no."""
    return sorted(vocabulary.names_by_id[tag] for tag, given in values.items() if given == value)


def with_progress(projects: QuerySet[Project]) -> QuerySet[Project]:
    """Count each project's images as `total`, and its finished ones as `finished`."""
    finished = Count("images", filter=Q(images__finished=True))
    return projects.annotate(total=Count("images"), finished=finished).order_by("name")

"""Derive images' resulting tags from their submissions. Nothing else writes results."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Count, Q, QuerySet

from tagloom.annotations.drafts import TagValues
from tagloom.annotations.models import ResultingTag, Submission
from tagloom.annotations.signals import results_changed
from tagloom.core.signals import send_on_commit
from tagloom.core.sql import insert_rows
from tagloom.galleries.models import Image
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import Vocabulary


def derive_results(revision: Revision, image_ids: Collection[int]) -> None:
    """Finish these images with the answers of the submission that counts on each.

    `revision` is locked, so the results and their place in the order of changes commit together.
    """
    counted = Submission.objects.filter(image__in=image_ids, surplus=False)
    results = []
    finished_with = defaultdict(set)
    for image_id, newest_tag_id, tag_id, value in counted.values_list(
        "image", "newest_tag_id", "answers__tag", "answers__value"
    ):
        finished_with[newest_tag_id].add(image_id)
        if tag_id:
            results.append((image_id, tag_id, value))

    ResultingTag.objects.filter(image__in=image_ids).delete()
    insert_rows(ResultingTag, ("image", "tag", "present"), results)
    revision.advance("results", len(image_ids))
    for newest_tag_id, ids in finished_with.items():
        Image.objects.filter(pk__in=ids).update(
            finished=True, newest_tag_id=newest_tag_id, revision=revision.results
        )
    tag_ids = {tag_id for _, tag_id, present in results if present}
    send_on_commit(results_changed, project_id=revision.pk, tag_ids=tag_ids)


def results_of(images: Iterable[int] | QuerySet[Image]) -> defaultdict[int, TagValues]:
    rows = ResultingTag.objects.filter(image__in=images).values_list("image", "tag", "present")
    return by_image(rows)


def by_image(rows: Iterable[tuple[int, int, bool]]) -> defaultdict[int, TagValues]:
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

"""A short cut for the usual import of labels: one row for an image that nobody has touched."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from tagloom.annotations.drafts import Change, append_answers
from tagloom.annotations.models import Answer, Source, Submission
from tagloom.annotations.results import derive_results
from tagloom.core.sql import insert_rows, prepared
from tagloom.dispatch.models import Lease
from tagloom.galleries.models import Image
from tagloom.projects.models import Revision
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import vocabulary_at


@prepared
def _untouched(image_ids: Collection[int]) -> QuerySet[Image, int]:
    traces = (each.objects.filter(image=OuterRef("pk")) for each in (Answer, Lease, Submission))
    images = Image.objects.filter(*(~Exists(each) for each in traces), pk__in=image_ids)
    return images.values_list("pk", flat=True)


@prepared
def _submissions(image_ids: Collection[int]) -> QuerySet[Submission, tuple[int, int]]:
    return Submission.objects.filter(image__in=image_ids).values_list("image", "pk")


@transaction.atomic
def finish_untouched(project_id: int, answers: Mapping[int, TagValues]) -> set[int]:
    """Do what `import_submissions` would, with nothing to compare. Return the images' ids."""
    revision = Revision.lock(project_id)
    image_ids = sorted(_untouched(answers.keys()))
    newest_tag_id = max(vocabulary_at(revision).ids[-1:], default=0)
    pattern = Submission(project_id=project_id, imported=True, newest_tag_id=newest_tag_id)
    alike = [f.attname for f in Submission._meta.fields if f.name not in ("id", "image")]
    values = [getattr(pattern, name) for name in alike]
    insert_rows(Submission, ["image", *alike], ((each, *values) for each in image_ids))
    source = Source.IMPORTED.value
    changes = (
        (image_id, Change(tag_id, value, source), submission_id)
        for image_id, submission_id in _submissions(image_ids)
        for tag_id, value in answers[image_id].items()
    )
    append_answers(None, changes)
    derive_results(revision, image_ids)
    return set(image_ids)

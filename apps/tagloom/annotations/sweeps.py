"""Store answers that count at once and leave their images open: swept, or imported as open."""

from collections.abc import Mapping

from tagloom.annotations.drafts import Change, append_answers
from tagloom.annotations.models import Answer, Sweep
from tagloom.annotations.results import derive_results
from tagloom.projects.models import Revision
from tagloom.projects.tag_rules import TagValues


def store_sweep(
    revision: Revision, sweep: Sweep, answers: Mapping[int, TagValues], source: str
) -> None:
    """`answers` are by image id, and replace the same person's earlier swept ones."""
    earlier = Answer.objects.filter(image__in=answers, user=sweep.user, sweep__isnull=False)
    replaced = [
        pk
        for pk, image_id, tag_id in earlier.values_list("pk", "image", "tag")
        if tag_id in answers[image_id]
    ]
    Answer.objects.filter(pk__in=replaced).update(sweep=None)
    changes = [
        (image_id, Change(tag_id, value, source), None)
        for image_id, values in answers.items()
        for tag_id, value in values.items()
    ]
    append_answers(sweep.user, changes, sweep_id=sweep.pk)
    if answers:
        derive_results(revision, answers.keys())

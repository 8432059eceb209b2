"""Plan a change, show its reach, make it, and undo it."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tagloom.annotations.filters import Filter, filtered
from tagloom.annotations.models import ResultingTag
from tagloom.core.chunks import id_chunks
from tagloom.core.signals import send_on_commit
from tagloom.core.validation import require
from tagloom.curation.models import Action, Change, ChangedImage
from tagloom.curation.operations import OPERATIONS
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.jobs.runner import start
from tagloom.projects.models import LogEntry, Project, Revision, Tag
from tagloom.projects.signals import project_changed
from tagloom.projects.tags import announce
from tagloom.projects.vocabulary import current_vocabulary, vocabulary_at
from tagloom.users.models import User

QUICK = 500  # images
COUNTED = 20_000  # beyond that, the job counts them
CHUNK = 100
WITH_TAG = (Action.ADD_TAG, Action.REMOVE_TAG, Action.MERGE, Action.RETIRE)


def plan(
    project: Project,
    by: User | None,
    action: str,
    *,
    chosen: Filter | None = None,
    tag: str = "",
    into: str = "",
) -> Change:
    """A change that is checked, and not yet made."""
    change = Change(project=project, user=by, action=action)
    vocabulary = current_vocabulary(project.pk)
    if action in WITH_TAG:
        require(tag, "Name the tag.")
        change.tag_id = vocabulary.id_in_use(tag)
    if action == Action.MERGE:
        require(into, "Name the tag to merge it into.")
        change.into_id = vocabulary.id_in_use(into)
        _check_merge(change, Revision.read(project.pk))
    if action in OPERATIONS:
        require(chosen is not None, "Give a filter; an empty one chooses every image.")
        # To a filter, an unknown tag is on no image. After “not”, a slip would choose them all.
        for name in (chosen or {}).get("not_tag", ()):
            vocabulary.id_of(name)
        change.filter = dict(chosen or {})
    return change


def _check_merge(change: Change, revision: Revision) -> None:
    rules = vocabulary_at(revision).rules
    require(change.tag_id != change.into_id, "These are one tag already.")
    require(not rules.replaced.keys() & {change.tag_id, change.into_id}, "A tag is out of use.")
    require(
        change.tag_id not in set(rules.ancestors(change.into_id or 0)),
        f"“{change.into}” is a kind of “{change.tag}”. Merge them the other way round.",
    )
    lineage = {change.into_id, *rules.ancestors(change.into_id or 0)}
    for group in rules.groups:
        require(
            change.tag_id not in group.tag_ids or not lineage.isdisjoint(group.tag_ids),
            f"“{change.tag}” is in the group “{group.name}”, and “{change.into}” is not. "
            "Change the group first.",
        )


def _affected(change: Change) -> QuerySet[Image]:
    return filtered(change.project, change.filter or {}).filter(
        OPERATIONS[Action(change.action)].affects(change)
    )


def reach(change: Change, most: int | None = None) -> dict[str, int]:
    """The images that it would change, and for a merge, on how many the two tags conflict."""
    if change.action in OPERATIONS:
        return {"images": _affected(change)[:most].count(), "conflicts": 0}
    giving, images, conflicts = ResultingTag.objects.giving, 0, 0
    for value in (True, False):
        own = giving([change.tag_id or 0], value)
        images += (count := own.count())
        if change.into_id:
            other = giving([change.into_id], not value)
            fewer, more = (own, other) if count < other.count() else (other, own)
            conflicts += more.filter(image__in=fewer.values("image")).count()
    return {"images": images, "conflicts": conflicts}


def examples(change: Change, count: int) -> list[Image]:
    if change.action in OPERATIONS:
        return list(_affected(change)[:count])
    rows = ResultingTag.objects.giving([change.tag_id or 0]).select_related("image")
    return [row.image for row in rows[:count]]


def make(change: Change) -> Change:
    change.images = reach(change, COUNTED)["images"]
    with transaction.atomic():
        revision = Revision.lock(change.project_id)
        change.save()
        LogEntry.add(revision.pk, change.user, str(change))
        _set_going(change, revision)
    change.refresh_from_db()
    return change


def undo(change: Change, by: User | None) -> Change:
    with transaction.atomic():
        revision = Revision.lock(change.project_id)
        change.undone_at = timezone.now()
        standing = Change.objects.filter(pk=change.pk, undone_at=None)
        require(standing.update(undone_at=change.undone_at), "This has been undone already.")
        if change.action in OPERATIONS and change.images and change.filter is None:
            require(change.listed.exists(), "Its images have been purged.")
        LogEntry.add(revision.pk, by, f"Undid: {change}")
        _set_going(change, revision)
    change.refresh_from_db()
    return change


def _set_going(change: Change, revision: Revision) -> None:
    if change.action in OPERATIONS:
        quick = change.images <= QUICK
        started = start(carry_out, revision.pk, quick=quick, change_id=change.pk)
        Change.objects.filter(pk=change.pk).update(job=started)
        return
    made, before = change.undone_at is None, vocabulary_at(revision).rules
    if made and change.action == Action.MERGE:
        _check_merge(change, revision)
    fields: dict[str, Any] = {"retired": made}
    if change.action == Action.MERGE:
        fields = {"merged_into": change.into_id if made else None}
    Tag.objects.filter(pk=change.tag_id or 0).update(**fields)
    announce(revision, before)


@job("Change images", Lane.ERRAND)
def carry_out(project: Project, progress: Progress, change_id: int) -> None:
    change = project.changes.get(pk=change_id)
    if change.filter is not None and change.undone_at is None:
        _list_images(change, progress)
    operation, done = OPERATIONS[Action(change.action)], 0
    step = operation.undo if change.undone_at else operation.do
    for listed in id_chunks(change.listed.all(), CHUNK):
        progress.report(str(change), done / max(change.images, done + 1))
        with transaction.atomic():
            image_ids = change.listed.filter(pk__in=listed).values_list("image", flat=True)
            step(Revision.lock(project.pk), change, list(image_ids))
        done += len(listed)
        progress.checkpoint()
    send_on_commit(project_changed, project_id=project.pk)  # the models follow


def _list_images(change: Change, progress: Progress) -> None:
    """All first, since making the change alters what the filter finds."""
    progress.report("Listing the images")
    for image_ids in id_chunks(_affected(change), 2000):
        rows = [ChangedImage(change=change, image_id=image_id) for image_id in image_ids]
        with transaction.atomic():
            ChangedImage.objects.bulk_create(rows, ignore_conflicts=True)
    change.filter, change.images = None, change.listed.count()
    with transaction.atomic():
        change.save(update_fields=["filter", "images"])

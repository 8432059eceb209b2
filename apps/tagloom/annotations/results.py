"""Derive images' resulting tags from their answers, and read them. Nothing else writes results."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import QuerySet

from tagloom.annotations.ballots import read_ballots, read_decisions
from tagloom.annotations.counting import Result, count
from tagloom.annotations.models import ResultingTag
from tagloom.annotations.rules import rules_at
from tagloom.annotations.signals import images_finished, images_reopened, results_changed
from tagloom.core.chunks import batched
from tagloom.core.signals import send_on_commit
from tagloom.core.sql import delete_rows, insert_rows, prepared, update_rows
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import Revision
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at

STATE = ("finished", "submitted", "newest_tag_id", "duty")


@prepared
def _states(image_ids: Collection[int]) -> QuerySet[Image, tuple[Any, ...]]:
    return Image.with_deleted.filter(pk__in=image_ids).values_list("pk", "deleted_at", *STATE)


@prepared
def _stored(image_ids: Collection[int]) -> QuerySet[ResultingTag, tuple[Any, ...]]:
    rows = ResultingTag.objects.filter(image__in=image_ids)
    return rows.values_list("image", "tag", *Result._fields, "pk")


def derive_results(revision: Revision, image_ids: Collection[int]) -> None:
    """Count these images' votes again, and write what has changed.

    `revision` is locked, so the results and their place in the order of changes commit together.
    """
    rules, tags = rules_at(revision), vocabulary_at(revision).rules
    ballots, decisions = read_ballots(image_ids, tags), read_decisions(image_ids, tags)
    rows, counted = _stored(image_ids), dict[int, dict[int, Result]]()
    stored = _as_results(rows)
    alike: defaultdict[tuple[Any, ...], list[int]] = defaultdict(list)
    finished, reopened = [], []
    for image_id, deleted_at, *before in _states(image_ids):
        gold = before[-1] == Duty.GOLD
        outcome = count(ballots[image_id], decisions[image_id], rules, tags, gold=gold)
        results = counted[image_id] = {} if deleted_at else outcome.results
        # Only a finished image can serve as gold, or be audited.
        state = *outcome[:3], before[-1] if outcome.finished else ""
        if list(state) != before or _values(results) != _values(stored[image_id]):
            alike[state].append(image_id)
        if outcome.finished and not before[0]:
            finished.append(image_id)
        elif before[0] and not outcome.finished:
            reopened.append(image_id)
    outdated = [row[-1] for row in rows if counted[row[0]].get(row[1]) != row[2:-1]]
    new = [
        (image_id, tag_id, *result)
        for image_id, results in counted.items()
        for tag_id, result in results.items()
        if result != stored[image_id].get(tag_id)
    ]
    _write(revision, outdated, new, alike)
    if finished:
        send_on_commit(images_finished, revision=revision, image_ids=finished)
    if reopened:
        send_on_commit(images_reopened, revision=revision, image_ids=reopened)


def _values(results: dict[int, Result]) -> dict[int, bool | None]:
    return {tag_id: result.present for tag_id, result in results.items()}


def _write(
    revision: Revision,
    outdated: list[int],
    new: list[tuple[Any, ...]],
    alike: dict[tuple[Any, ...], list[int]],
) -> None:
    for ids in batched(outdated, 10_000):
        delete_rows(ResultingTag, ids)
    insert_rows(ResultingTag, ("image", "tag", *Result._fields), new)
    if not alike:
        return
    revision.advance("results", sum(map(len, alike.values())))
    for state, ids in alike.items():
        update_rows(Image, ids, revision=revision.results, **dict(zip(STATE, state, strict=True)))
    tag_ids = {tag_id for _, tag_id, present, *_ in new if present}
    send_on_commit(results_changed, revision=revision, tag_ids=tag_ids)


def full_results(image_ids: Collection[int]) -> defaultdict[int, dict[int, Result]]:
    return _as_results(_stored(image_ids))


def _as_results(rows: Iterable[tuple[Any, ...]]) -> defaultdict[int, dict[int, Result]]:
    found: defaultdict[int, dict[int, Result]] = defaultdict(dict)
    for image_id, tag_id, *result, _ in rows:
        found[image_id][tag_id] = Result(*result)
    return found


def results_of(image_ids: Collection[int]) -> defaultdict[int, TagValues]:
    return by_image(row[:3] for row in _stored(image_ids) if row[2] is not None)


def by_image(rows: Iterable[tuple[int, int, Any]]) -> defaultdict[int, TagValues]:
    values: defaultdict[int, TagValues] = defaultdict(dict)
    for image_id, tag_id, value in rows:
        values[image_id][tag_id] = value
    return values


def names_with(value: bool, values: TagValues, vocabulary: Vocabulary) -> list[str]:
    """The sorted names of the tags that are answered yes, or of those that are answered no."""
    return sorted(vocabulary.names_by_id[tag] for tag, given in values.items() if given == value)


def progress_of(project_id: int) -> dict[str, int]:
    """Two counts that each read one index."""
    images = Image.objects.filter(project=project_id)
    total = images.count()
    return {"total": total, "finished": total - images.filter(finished=False).count()}


def gold_images(project_id: int) -> QuerySet[Image]:
    return Image.objects.filter(project=project_id, duty=Duty.GOLD)

"""Read a project for export, a chunk at a time so that any size streams."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import QuerySet

from tagloom.annotations.ballots import Ballot, read_ballots
from tagloom.annotations.models import ResultingTag
from tagloom.annotations.results import names_with, results_of
from tagloom.annotations.rules import Rules, rules_at
from tagloom.core.chunks import id_chunks
from tagloom.exchange.labels import Opinion, Record
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.suggestions.preannotations import guesses_for_many
from tagloom.users.models import User

IMAGE_FIELDS = (
    *("id", "path", "gallery__name", "finished", "time_ms", "start_ms", "end_ms"),
    *("picture__digest", "picture__width", "picture__height"),
)
CHUNK = 2000
MAX_GUESSES = 50


def records(
    project: Project,
    images: QuerySet[Image],
    progress: Progress,
    *,
    answers: bool = False,
    machine_above: float | None = None,
    split_of: Callable[[int], str] | None = None,
) -> Iterator[Record]:
    total, done = images.count(), 0
    for image_ids in id_chunks(images, CHUNK if machine_above is None else CHUNK // 10):
        progress.report("Exporting", done / max(total, done + 1))
        chunk = Image.with_deleted.filter(pk__in=image_ids).order_by("pk")
        rows: list[Any] = list(chunk.values_list(*IMAGE_FIELDS, named=True))
        opinions = (_answers if answers else _results)(project, rows)
        machine = {} if machine_above is None else _guesses(project, image_ids, machine_above)
        for row in rows:
            split = split_of(row.id) if split_of else ""
            yield Record(row, opinions[row.id], machine.get(row.id, {}), split)
        done += len(rows)
        progress.checkpoint()


def _results(project: Project, images: list[Any]) -> dict[int, list[Opinion]]:
    found = {each.id: Opinion([], [], "finished" if each.finished else "open") for each in images}
    stored = ResultingTag.objects.filter(image__in=found, present__isnull=False)
    rows = list(stored.values_list("image", "tag", "present"))
    names = current_vocabulary(project.pk).names_by_id
    for image_id, tag_id, present in rows:
        opinion = found[image_id]
        (opinion.tags if present else opinion.negative_tags).append(names[tag_id])
    for opinion in found.values():
        opinion.tags.sort()
        opinion.negative_tags.sort()
    return {image_id: [opinion] for image_id, opinion in found.items()}


def _answers(project: Project, images: list[Any]) -> dict[int, list[Opinion]]:
    ballots = read_ballots([each.id for each in images], current_vocabulary(project.pk).rules)
    vocabulary, rules = current_vocabulary(project.pk), rules_at(Revision.read(project.pk))
    users = User.objects.filter(pk__in={b.user_id or 0 for each in ballots.values() for b in each})
    names: dict[int | None, str] = dict(users.values_list("pk", "username"))
    found = defaultdict(list)
    for image_id, given in ballots.items():
        for ballot in given:
            tags = [names_with(value, ballot.answers, vocabulary) for value in (True, False)]
            state = _state(ballot, rules)
            found[image_id].append(Opinion(tags[0], tags[1], state, names.get(ballot.user_id, "")))
    return found


def _state(ballot: Ballot, rules: Rules) -> str:
    if rules.is_excluded(ballot.user_id):
        return "excluded"
    if not ballot.is_vote:
        return "surplus" if ballot.purpose == "work" else ballot.purpose
    if not ballot.submission:
        return "open"
    return "superseded" if ballot.submission.superseded else "finished"


def _guesses(project: Project, image_ids: list[int], least: float) -> dict[int, dict[str, float]]:
    """Only for tags on which people have not spoken."""
    results, project.revision = results_of(image_ids), Revision.read(project.pk)
    spoken = {image_id: results[image_id] for image_id in image_ids}
    found = guesses_for_many(project, spoken, MAX_GUESSES)
    vocabulary = current_vocabulary(project.pk)
    return {
        image_id: {
            each.tag: round(each.probability, 3)
            for each in guessed
            if each.probability >= least and vocabulary.id_of(each.tag) not in spoken[image_id]
        }
        for image_id, guessed in found.items()
    }

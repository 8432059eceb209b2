"""Make checked labels take effect, all of them, in transactions too short to hold anyone up.

The labels are first stored whole with a job. Until that commits, nothing has changed. From then
on nothing can refuse them, and whatever is cut off is finished by a worker or the next command.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import uuid4

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from tagloom.annotations.models import Submission
from tagloom.annotations.submissions import Work
from tagloom.core.chunks import batched
from tagloom.core.sql import prepared
from tagloom.core.storage import project_folder
from tagloom.core.validation import require
from tagloom.dispatch.submitting import import_submissions
from tagloom.dispatch.sweeps import import_partial
from tagloom.exchange.labels import LabelRow, Labels
from tagloom.exchange.untouched import finish_untouched
from tagloom.galleries.models import Image
from tagloom.jobs.kinds import Progress, job
from tagloom.jobs.models import Job
from tagloom.jobs.services import enqueue
from tagloom.projects.models import Project, Revision, Tag
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.tags import adopt_parents, announce, with_tags
from tagloom.projects.vocabulary import MAX_TAGS, current_vocabulary, name_key
from tagloom.quality.weighing import weigh
from tagloom.suggestions.predictions import by_tag_id, store_predictions
from tagloom.users.models import User
from tagloom.users.services import stand_in

ANSWERS_AT_ONCE = 1500
ADDING_A_ROW, CHANGING_A_ROW = 3, 20  # each takes as long as this many answers


def names_in(labels: Labels, rows: Sequence[tuple[Any, LabelRow]]) -> list[str]:
    used = (name for _, row in rows for name in (*row.positive, *row.negative, *row.predictions))
    return list(dict.fromkeys([*labels.names, *labels.parents.values(), *labels.parents, *used]))


def commit_labels(project: Project, labels: Labels, rows: Sequence[tuple[int, LabelRow]]) -> Job:
    """`rows` come with their images' ids."""
    names, vocabulary = names_in(labels, rows), current_vocabulary(project.pk)
    new = {name_key(name) for name in names if name not in vocabulary}
    require(len(vocabulary) + len(new) <= MAX_TAGS, f"A project has {MAX_TAGS:,} tags at most.")
    by_image = defaultdict(list)
    for image_id, row in rows:
        by_image[image_id].append(
            (row.annotator, row.finishes, row.positive, row.negative, row.predictions)
        )
    content = {
        "names": names,
        "parents": labels.parents,
        "descriptions": labels.descriptions,
        "images": sorted(by_image.items()),
    }
    name = f"{project_folder(project.pk)}/labels/{uuid4().hex}.json"
    default_storage.save(name, ContentFile(orjson.dumps(content)))
    return enqueue(apply_labels, project.pk, name=name)


@job("Apply imported labels", must_finish=True)
def apply_labels(project: Project, progress: Progress, name: str) -> dict[str, Any]:
    """Return the images that people had finished, and the tags that kept their parent."""
    if not default_storage.exists(name):  # it was cut off just before the end
        return {"surplus": [], "unparented": []}
    with default_storage.open(name) as file:
        content = orjson.loads(file.read())
    unparented = _apply_vocabulary(project, content)
    images, surplus, done = content["images"], set(), 0
    authors = _authors(project, {row[0] for _, rows in images for row in rows})
    for chunk in _chunks(project, images):
        progress.report("Applying labels", done / len(images))
        surplus |= {each.image_id for each in _apply_chunk(project, chunk, authors)}
        done += len(chunk)
    if len(authors) > 2:
        enqueue(weigh, project.pk)
    default_storage.delete(name)
    return {"surplus": sorted(surplus), "unparented": unparented}


def _chunks(project: Project, images: list[Any]) -> Iterator[list[Any]]:
    """Of about equal work, however the labels are spread over the images."""
    labelled = set(project.images.filter(revision__gt=0).values_list("pk", flat=True))
    chunk, answers = [], 0
    for image_id, rows in images:
        chunk.append((image_id, rows))
        for _, _, positive, negative, guessed in rows:
            answers += CHANGING_A_ROW if image_id in labelled else ADDING_A_ROW
            answers += len(positive) + len(negative) + 2 * len(guessed)
        if answers >= ANSWERS_AT_ONCE:
            yield chunk
            chunk, answers = [], 0
    if chunk:
        yield chunk


def _apply_vocabulary(project: Project, content: dict[str, Any]) -> list[str]:
    for names in batched(content["names"], 500):
        with_tags(Revision.read(project.pk), names)
    vocabulary = current_vocabulary(project.pk)
    described = [
        Tag(pk=vocabulary.id_of(name), description=text)
        for name, text in content["descriptions"].items()
        if text and not vocabulary.descriptions[vocabulary.column_of(name)]
    ]
    for chunk in batched(described):
        with transaction.atomic():
            announce(Revision.lock(project.pk))
            Tag.objects.bulk_update(chunk, ["description"])
    unparented = []
    for pairs in batched(content["parents"].items(), 100):
        current_vocabulary(project.pk)  # read before the lock is taken
        unparented += adopt_parents(project, dict(pairs))
    return unparented


def _authors(project: Project, names: set[str]) -> dict[str, User | None]:
    """Stand-ins, never real accounts: a file cannot put answers into anyone's mouth."""
    found: dict[str, User | None] = {"": None}
    for name in sorted(names - {""}):
        origin = {"first_name": name[:150], "last_name": f"project {project.pk}"}
        with transaction.atomic():
            known = User.objects.filter(is_active=False, **origin).first()
            found[name] = known or stand_in(f"{name}.imported", **origin)
    return found


@prepared
def _alive(image_ids: Sequence[int]) -> QuerySet[Image, int]:
    return Image.objects.filter(pk__in=image_ids).values_list("pk", flat=True)


def _apply_chunk(
    project: Project, chunk: list[Any], authors: dict[str, User | None]
) -> list[Submission]:
    vocabulary = current_vocabulary(project.pk)
    alive, works = set(_alive([image_id for image_id, _ in chunk])), []
    predictions: defaultdict[int, dict[int, float]] = defaultdict(dict)
    partial: defaultdict[int, TagValues] = defaultdict(dict)
    for image_id, rows in chunk:
        for author, finishes, positive, negative, guessed in rows if image_id in alive else ():
            answers = {vocabulary.id_of(name): False for name in negative}
            answers |= {vocabulary.id_of(name): True for name in positive}
            if finishes:
                works.append((authors[author], Work(image_id, answers)))
            else:
                partial[image_id] |= answers
            if guessed:
                predictions[image_id] |= by_tag_id(guessed, vocabulary)
    store_predictions(predictions, "import")
    if partial:
        import_partial(project.pk, partial)
    counts = Counter(work.image_id for _, work in works)
    lone = {w.image_id: w.answers or {} for by, w in works if not by and counts[w.image_id] == 1}
    done = finish_untouched(project.pk, lone) if lone else ()
    works = [(by, work) for by, work in works if work.image_id not in done]
    return import_submissions(project.pk, works) if works else []

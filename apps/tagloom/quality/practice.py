"""Qualification: the first few gold images, which everyone is told of and gets feedback on."""

from typing import TypedDict

from tagloom.annotations.ballots import read_ballots
from tagloom.annotations.models import Purpose, Standing, Submission
from tagloom.annotations.results import gold_images, results_of
from tagloom.engine.screening import Record
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.quality.models import Skill
from tagloom.quality.screening import add_to_record, gold_truth
from tagloom.quality.standing import set_standing
from tagloom.users.models import User


class Lesson(TypedDict):
    right: list[str]
    missed: list[str]
    wrong: list[str]


def practice_images(project: Project) -> list[int]:
    """The same for everyone, since feedback spoils an image as a hidden check."""
    gold = gold_images(project.pk).order_by("pk").values_list("pk", flat=True)
    return list(gold[: project.practice_images])


def practice_left(project: Project, user: User) -> list[int]:
    images = practice_images(project)
    own = Submission.objects.filter(user=user, image__in=images)
    done = set(own.values_list("image", flat=True))
    return [image_id for image_id in images if image_id not in done]


def lesson_for(submission: Submission) -> Lesson:
    vocabulary, image_id = current_vocabulary(submission.project_id), submission.image_id
    ballots = read_ballots([image_id], vocabulary.rules)[image_id]
    given = next(b.yeses for b in ballots if b.submission and b.submission.id == submission.pk)
    truth = {tag_id for tag_id, value in results_of([image_id])[image_id].items() if value}

    def names(tag_ids: set[int]) -> list[str]:
        return sorted(vocabulary.names_by_id[tag_id] for tag_id in tag_ids)

    return Lesson(
        right=names(given & truth), missed=names(truth - given), wrong=names(given - truth)
    )


def grade_if_complete(project: Project, user: User) -> None:
    if practice_left(project, user):
        return
    images, record = practice_images(project), Record()
    results = results_of(images)
    for image_id, ballots in read_ballots(images, current_vocabulary(project.pk).rules).items():
        for ballot in ballots:
            if ballot.user_id == user.pk and ballot.purpose == Purpose.PRACTICE:
                add_to_record(record, ballot, gold_truth(ballot, results[image_id]))
    Skill.objects.update_or_create({"practice_score": record.f1}, project=project, user=user)
    if 100 * record.f1 < project.pass_mark:
        set_standing(project.pk, user, Standing.PAUSED, None, f"scored {record.f1:.0%} in practice")

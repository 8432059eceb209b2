"""Estimate everyone's skill from all the votes, store the weights, and count again with them."""

import math
import random

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from tagloom.annotations.models import ResultingTag, Submission, Weighing
from tagloom.annotations.results import derive_results
from tagloom.annotations.rules import rules_at
from tagloom.core.chunks import batched
from tagloom.core.sql import uninterpreted
from tagloom.engine import agreement, consensus
from tagloom.engine.arrays import NOBODY, look_up
from tagloom.engine.consensus import Doubles
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.projects.models import Consensus, Project, Revision
from tagloom.projects.vocabulary import Vocabulary, current_vocabulary
from tagloom.quality.models import Agreement, Skill
from tagloom.quality.polls import Poll, read_poll
from tagloom.quality.screening import screen, suspects
from tagloom.users.models import User

# Screening is most of the job's cost. Once someone has passed it on this many images, each further
# submission has only a chance of bringing it about.
SETTLED, SAMPLED = 10, 0.05
# Results are stored to three decimals, and so are the weights that they are summed from.
CLOSE_ENOUGH = 0.002
STORED = np.dtype([("image", np.int64), ("tag", np.int64), ("present", "?"), ("confidence", "f8")])


@job("Weigh the votes", Lane.BULK)
def weigh(project: Project, progress: Progress) -> None:
    revision = Revision.read(project.pk)
    earlier = rules_at(revision).weighed_at
    poll = read_poll(project, revision, progress)
    if poll.items:
        progress.report("Estimating everyone's skill")
        crowd = consensus.estimate(poll.votes(), np.asarray(poll.known), np.asarray(poll.odds))
        vocabulary = current_vocabulary(project.pk)
        _store(revision, poll, crowd, vocabulary, poll.agreement(vocabulary))
        outdated = _outdated(project, poll, crowd.probabilities)
        for number, image_ids in enumerate(batched(outdated, 100)):
            progress.report("Counting again", 100 * number / len(outdated))
            with transaction.atomic():
                derive_results(Revision.lock(project.pk), image_ids)
    else:
        Agreement.objects.filter(project=project).delete()
    # Twice as far back, since peers may only now have come to a person's images.
    lately = 2 * (revision.submissions - earlier) if poll.items else 0
    for user in _due_for_screening(project, lately):
        screen(project.pk, user)


def _due_for_screening(project: Project, submissions: int) -> QuerySet[User]:
    """Of those who made the latest submissions, everyone in question and a sample of the rest.

    Suspects too, since the evidence against them may have been withdrawn.
    """
    newest = Submission.objects.filter(project=project, imported=False).order_by("-pk")
    clear = Skill.objects.filter(project=project, habit="", record__images__gte=SETTLED)
    settled = set(clear.values_list("user", flat=True))
    lately = newest.values_list("user", flat=True)[:submissions]
    due = {each for each in lately if each not in settled or random.random() < SAMPLED}
    return User.objects.filter(pk__in=due.union(suspects(project.pk)))


def _outdated(project: Project, poll: Poll, probabilities: Doubles) -> list[int]:
    """The images with a stored result that the estimate does not bear out. Most results stand."""
    if Revision.read(project.pk).project.consensus == Consensus.MAJORITY:
        return []
    rows = ResultingTag.objects.filter(image__in=project.images.filter(submitted__gt=1))
    fields = "image", "tag", uninterpreted("present"), "confidence"
    stored = np.fromiter(rows.values_list(*fields).iterator(10_000), STORED)
    span = max(np.max(poll.tag_ids), stored["tag"].max(initial=0)) + 1
    keys = np.asarray(poll.whole_for) * span + poll.tag_ids  # no image has the id 0
    items = look_up(keys, np.argsort(keys), stored["image"] * span + stored["tag"])
    expected = np.where(stored["present"], probabilities[items], 1 - probabilities[items])
    is_close = (expected > 0.5) & (np.abs(expected - stored["confidence"]) < CLOSE_ENOUGH)
    return list(np.unique(stored["image"][(items == NOBODY) | ~is_close]).tolist())


@transaction.atomic
def _store(
    seen: Revision,
    poll: Poll,
    crowd: consensus.Crowd,
    vocabulary: Vocabulary,
    alpha: agreement.Agreement,
) -> None:
    revision = Revision.lock(seen.pk)
    people = {user_id: number for user_id, number in poll.numbers.items() if user_id}
    weights = crowd.weights.round(3).tolist()
    Weighing(
        project_id=seen.pk,
        prior=crowd.prior,
        newcomer=crowd.newcomer.round(3).tolist(),
        voters={user_id: weights[number] for user_id, number in people.items()},
        submissions=seen.submissions,
    ).save()
    revision.advance("rules")
    of_tags = zip(vocabulary.ids, map(_finite, alpha.of_tags), strict=True)
    Agreement(
        project_id=seen.pk,
        images=poll.images,
        overall=_finite(alpha.overall),
        of_tags={tag_id: value for tag_id, value in of_tags if value is not None},
    ).save()
    sensitivity, specificity = crowd.sensitivity, crowd.specificity
    Skill.objects.bulk_create(
        (
            Skill(
                project_id=seen.pk,
                user_id=user_id,
                sensitivity=_finite(sensitivity[number]),
                specificity=_finite(specificity[number]),
                agreement=_finite(alpha.of_voters[number]),
            )
            for user_id, number in people.items()
        ),
        update_conflicts=True,
        unique_fields=["project", "user"],
        update_fields=["sensitivity", "specificity", "agreement"],
    )


def _finite(value: float) -> float | None:
    return round(float(value), 3) if math.isfinite(value) else None

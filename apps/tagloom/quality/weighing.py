"""Estimate everyone's skill from all the votes, store the weights, and count again with them."""

import math
import random
from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet

from tagloom.annotations.ballots import Ballot, model_odds, read_ballots, read_decisions
from tagloom.annotations.counting import counting_ballots
from tagloom.annotations.models import Submission, Weighing
from tagloom.annotations.results import derive_results, results_of
from tagloom.annotations.rules import rules_at
from tagloom.core.chunks import id_chunks
from tagloom.engine import consensus
from tagloom.engine.agreement import agreement
from tagloom.engine.arrays import Ints
from tagloom.galleries.models import Duty
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.projects.models import Project, Revision
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.quality.models import Agreement, Skill
from tagloom.quality.screening import KNOWN, screen
from tagloom.users.models import User

# Screening is most of the job's cost. Once someone has passed it on this many images, each further
# submission has only a chance of bringing it about.
SETTLED, SAMPLED = 10, 0.05


class Poll:
    """Votes as the engine takes them, gathered one image at a time."""

    def __init__(self) -> None:
        self.items, self.voters, self.kinds = array("i"), array("i"), array("b")
        self.tag_ids, self.known, self.compared = array("q"), array("d"), array("b")  # by item
        self.odds = array("d")
        self.numbers: dict[int | None, int] = {}  # of the voters, by user id
        self.images = 0  # that several people have submitted
        # For each voter and newest tag, on how many of those they could be compared up to it.
        self.horizons: Counter[tuple[int, int]] = Counter()

    def add(self, ballots: Sequence[Ballot], truth: TagValues, *, gold: bool) -> None:
        numbers = [self.numbers.setdefault(each.user_id, len(self.numbers)) for each in ballots]
        for tag_id in set(truth).union(*(each.shown.union(each.answers) for each in ballots)):
            item = len(self.tag_ids)
            for number, ballot in zip(numbers, ballots, strict=True):
                if (vote := ballot.vote(tag_id)) is not None:
                    self.items.append(item)
                    self.voters.append(number)
                    self.kinds.append(vote)
            if self.items and self.items[-1] == item:
                self.tag_ids.append(tag_id)
                self.known.append(truth.get(tag_id, 0 if gold else math.nan))
                self.compared.append(not gold)
                self.odds.append(
                    math.nan if (odds := model_odds(tag_id, ballots)) is None else odds
                )
        if not gold:
            self.images += 1
            newest = [each.submission.newest_tag_id for each in ballots]
            shared = sorted(newest)[-2]
            self.horizons.update(zip(numbers, (min(n, shared) for n in newest), strict=True))

    def votes(self) -> consensus.Votes:
        return consensus.Votes(*map(np.asarray, (self.items, self.voters, self.kinds)))

    def agreement(self, vocabulary: Vocabulary) -> Any:
        votes, voters = self.votes(), len(self.numbers)
        tag_chances: Ints = np.zeros(len(vocabulary), np.int64)
        voter_chances: Ints = np.zeros(voters, np.int64)
        for (voter, newest_tag_id), images in self.horizons.items():
            existed = vocabulary.in_use & (vocabulary.id_array <= newest_tag_id)
            tag_chances += images * existed
            voter_chances[voter] += images * existed.sum()
        kept = np.asarray(self.compared, bool)[votes.items]
        columns = vocabulary.columns_of_ids(np.asarray(self.tag_ids))
        yes = np.isin(votes.kinds[kept], consensus.YESES)
        return agreement(
            votes.items[kept], votes.voters[kept], yes, columns, tag_chances, voter_chances
        )


@job("Weigh the votes", Lane.BULK)
def weigh(project: Project, progress: Progress) -> None:
    revision = Revision.read(project.pk)
    earlier = rules_at(revision).weighed_at
    poll = _read_poll(project, revision, progress)
    if poll.items:
        progress.report("Estimating everyone's skill")
        crowd = consensus.estimate(poll.votes(), np.asarray(poll.known), np.asarray(poll.odds))
        _store(revision, poll, crowd)
        for image_ids in id_chunks(project.images.filter(submitted__gt=1), 100):
            with transaction.atomic():
                derive_results(Revision.lock(project.pk), image_ids)
        # Twice as far back, since peers may only now have come to a person's images.
        for user in _due_for_screening(project, 2 * (revision.submissions - earlier)):
            screen(project.pk, user)


def _due_for_screening(project: Project, submissions: int) -> QuerySet[User]:
    """Of those who made the latest submissions, everyone in question and a sample of the rest."""
    newest = Submission.objects.filter(project=project, imported=False).order_by("-pk")
    clear = Skill.objects.filter(project=project, habit="", record__images__gte=SETTLED)
    settled = set(clear.values_list("user", flat=True))
    lately = newest.values_list("user", flat=True)[:submissions]
    due = {each for each in lately if each not in settled or random.random() < SAMPLED}
    return User.objects.filter(pk__in=due)


def _read_poll(project: Project, revision: Revision, progress: Progress) -> Poll:
    rules, tags, poll = rules_at(revision), vocabulary_at(revision).rules, Poll()
    images = project.images.filter(Q(submitted__gt=1) | Q(duty=Duty.GOLD))
    gold, total = set(images.filter(duty=Duty.GOLD).values_list("pk", flat=True)), images.count()
    for image_ids in id_chunks(images, 1000):
        progress.report("Reading the votes", poll.images / total)
        decisions, truths = read_decisions(image_ids, tags), results_of(gold & set(image_ids))
        for image_id, ballots in read_ballots(image_ids, tags).items():
            if image_id in gold:
                checked = [each for each in ballots if each.purpose in KNOWN]
                poll.add(checked, truths[image_id], gold=True)
            elif len(given := [b for b in counting_ballots(ballots, rules) if b.submission]) > 1:
                poll.add(given, decisions[image_id], gold=False)
    return poll


@transaction.atomic
def _store(seen: Revision, poll: Poll, crowd: consensus.Crowd) -> None:
    revision = Revision.lock(seen.pk)
    vocabulary = vocabulary_at(revision)
    alpha = poll.agreement(vocabulary)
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

"""A project's votes as the engine takes them."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np
from django.db.models import Q

from tagloom.annotations.ballots import Ballot, model_odds, read_ballots, read_decisions
from tagloom.annotations.counting import counting_ballots
from tagloom.annotations.results import results_of
from tagloom.annotations.rules import rules_at
from tagloom.core.chunks import id_chunks
from tagloom.engine import consensus
from tagloom.engine.agreement import Agreement, agreement
from tagloom.engine.arrays import Ints
from tagloom.galleries.models import Duty
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import Project, Revision
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.quality.screening import KNOWN

NO_VOTE = -1


class Poll:
    """Gathered one image at a time. An item is a tag in question on an image."""

    def __init__(self) -> None:
        self.items, self.voters, self.kinds = array("i"), array("i"), array("b")
        self.tag_ids, self.known, self.compared = array("q"), array("d"), array("b")  # by item
        self.odds = array("d")
        self.whole_for = array("q")  # the image's id, if these are all the votes that count for it
        self.numbers: dict[int | None, int] = {}  # of the voters, by user id
        self.images = 0  # that several people have submitted
        # For each voter and newest tag, on how many of those they could be compared up to it.
        self.horizons: Counter[tuple[int, int]] = Counter()

    def add(
        self, ballots: Sequence[Ballot], truth: TagValues, *, gold: bool, whole_for: int = 0
    ) -> None:
        numbers = [self.numbers.setdefault(each.user_id, len(self.numbers)) for each in ballots]
        tags = list(set(truth).union(*(each.shown.union(each.answers) for each in ballots)))
        if truth:
            tags = [tag for tag in tags if any(each.vote(tag) is not None for each in ballots)]
        items = range(len(self.tag_ids), len(self.tag_ids) + len(tags))
        for number, ballot in zip(numbers, ballots, strict=True):
            self.items.extend(items)
            self.voters.extend([number] * len(tags))
            self.kinds.extend([NO_VOTE if v is None else v for v in map(ballot.vote, tags)])
        self.tag_ids.extend(tags)
        self.known.extend([truth.get(tag, 0 if gold else math.nan) for tag in tags])
        self.compared.extend([not gold] * len(tags))
        self.whole_for.extend([whole_for] * len(tags))
        odds = (model_odds(tag, ballots) for tag in tags)
        self.odds.extend([math.nan if each is None else each for each in odds])
        if not gold:
            self.images += 1
            newest = [each.submission.newest_tag_id for each in ballots]
            shared = sorted(newest)[-2]
            self.horizons.update(zip(numbers, (min(n, shared) for n in newest), strict=True))

    def votes(self) -> consensus.Votes:
        cast = np.asarray(self.kinds) != NO_VOTE
        items, voters, kinds = (np.asarray(a)[cast] for a in (self.items, self.voters, self.kinds))
        return consensus.Votes(items, voters, kinds, len(self.numbers))

    def agreement(self, vocabulary: Vocabulary) -> Agreement:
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


def read_poll(project: Project, revision: Revision, progress: Progress) -> Poll:
    rules, tags, poll = rules_at(revision), vocabulary_at(revision).rules, Poll()
    images = project.images.filter(Q(submitted__gt=1) | Q(duty=Duty.GOLD))
    gold, total = set(images.filter(duty=Duty.GOLD).values_list("pk", flat=True)), images.count()
    for image_ids in id_chunks(images):
        progress.report("Reading the votes", poll.images / total)
        decisions, truths = read_decisions(image_ids, tags), results_of(gold & set(image_ids))
        for image_id, ballots in read_ballots(image_ids, tags).items():
            if image_id in gold:
                checked = [each for each in ballots if each.purpose in KNOWN]
                poll.add(checked, truths[image_id], gold=True)
                continue
            counting = counting_ballots(ballots, rules)
            if len(given := [each for each in counting if each.submission]) > 1:
                is_whole = all(each.submission and each.user_id for each in counting)
                whole_for = image_id if is_whole else 0
                poll.add(given, decisions[image_id], gold=False, whole_for=whole_for)
    return poll

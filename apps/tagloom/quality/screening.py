"""Find people whose answers do not depend on the picture, from gold and from their peers."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from tagloom.annotations.ballots import Ballot, read_ballots
from tagloom.annotations.counting import counting_ballots, tally
from tagloom.annotations.models import Purpose, Restriction, Standing, Submission
from tagloom.annotations.results import gold_images, results_of
from tagloom.annotations.rules import Rules, rules_at
from tagloom.engine.screening import FEWEST_PEERS, RECENT, SURE, Record
from tagloom.projects.models import Membership, PauseRule, Project, Revision, Role
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.quality.models import Skill
from tagloom.quality.standing import set_standing
from tagloom.users.models import User

KNOWN = (Purpose.PRACTICE, Purpose.GOLD)
# Someone who is shown nothing is taken to have weighed this many tags. Otherwise only their yeses
# would be in question, and they would seem to accept everything.
SCREENFUL = 15


def add_to_record(record: Record, ballot: Ballot, truth: TagValues) -> None:
    record.images += bool(truth)
    for tag_id, present in truth.items():
        if ballot.vote(tag_id) is not None:
            record.add(said_yes=ballot.answers.get(tag_id, False), present=present)


def gold_truth(ballot: Ballot, results: TagValues) -> TagValues:
    """A gold image has just its resulting tags. Of the rest, only those in question count."""
    present = {tag_id: True for tag_id, value in results.items() if value}
    return dict.fromkeys([*ballot.shown, *ballot.answers], False) | present


def _peer_truth(ballot: Ballot, peers: Sequence[Ballot], rules: Rules) -> TagValues:
    truth = {}
    for tag_id in ballot.shown.union(ballot.answers, *(peer.yeses for peer in peers)):
        if sum(peer.vote(tag_id) is not None for peer in peers) >= FEWEST_PEERS:
            result = tally(tag_id, peers, rules)
            if result.confidence >= SURE:
                truth[tag_id] = bool(result.present)
    return truth


def screen(project_id: int, user: User) -> None:
    """Check the person's recent work, and pause them if the project's rule says so."""
    revision = Revision.read(project_id)
    rules, record = rules_at(revision), Record()
    own = Submission.objects.filter(project=project_id, user=user).order_by("-pk")
    # A manager who has reinstated them has judged what came before.
    cleared = Restriction.objects.filter(project=project_id, user=user, standing=Standing.ACTIVE)
    if restriction := cleared.first():
        own = own.filter(created_at__gt=restriction.changed_at)
    # Tags that a manager no longer vouches for are held against nobody.
    checked = own.filter(purpose__in=KNOWN, image__in=gold_images(project_id))
    gold, work = (
        list(each.values_list("image", flat=True)[:RECENT])
        for each in (checked, own.filter(purpose=Purpose.WORK))
    )
    vocabulary = vocabulary_at(revision)
    ballots, results = read_ballots(gold + work, vocabulary.rules), results_of(gold)
    screenful = min(SCREENFUL, int(vocabulary.in_use.sum()))
    distrusted = {user.pk, *rules.restricted, *suspects(project_id)}
    for image_id, given in ballots.items():
        ballot = next(each for each in given if each.user_id == user.pk and each.submission)
        if image_id in gold:
            truth = gold_truth(ballot, results[image_id])
        else:
            peers = [b for b in counting_ballots(given, rules) if b.user_id not in distrusted]
            truth = _peer_truth(ballot, peers, rules)
        add_to_record(record, ballot, truth)
        if truth and not ballot.shown:
            record.rejections += max(screenful - len(truth.keys() | ballot.answers), 0)

    habit = record.habit()
    with transaction.atomic():
        is_active = user.pk not in rules_at(Revision.lock(project_id)).restricted
        found = {"record": asdict(record), "habit": habit or ""}
        Skill.objects.update_or_create(found, project_id=project_id, user=user)
        if habit and is_active and _is_subject_to_rule(rules.project, user):
            set_standing(project_id, user, Standing.PAUSED, None, habit)


def suspects(project_id: int) -> list[int]:
    """The ids of those who were last found not to look."""
    skills = Skill.objects.filter(project=project_id).exclude(habit="")
    return list(skills.values_list("user", flat=True))


def is_proven(project_id: int, user: User) -> bool:
    skills = Skill.objects.filter(project=project_id, user=user)
    return any(Record(**each).is_proven() for each in skills.values_list("record", flat=True))


def _is_subject_to_rule(project: Project, user: User) -> bool:
    if not Membership.objects.filter(project=project, user=user, role=Role.ANNOTATOR):
        return False
    if project.pause_suspects == PauseRule.PUBLIC:
        return project.entrants.filter(user=user).exists()
    return project.pause_suspects == PauseRule.EVERYONE

"""What annotators learn from reviewers."""

from django.db.models import QuerySet

from tagloom.annotations.ballots import Ballot, read_ballots
from tagloom.annotations.models import Answer, Decision, Flag, Purpose, Submission, Sweep
from tagloom.projects.models import Revision
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.users.models import User

LATEST = 200


def corrections(revision: Revision, user: User) -> list[Decision]:
    """Of the latest decisions on the person's work, those against them or with a comment."""
    own, tags = {"project": revision.pk, "user": user}, vocabulary_at(revision).rules
    standing = Decision.objects.filter(withdrawn_at=None, image__deleted_at=None).order_by("-pk")
    latest = standing.values_list("pk", flat=True)
    submitted = Submission.objects.filter(**own, purpose=Purpose.WORK).values("image")
    swept = Answer.objects.filter(sweep__in=Sweep.objects.filter(**own)).values("image")
    ids = [*latest.filter(image__in=submitted)[:LATEST], *latest.filter(image__in=swept)[:LATEST]]
    newest: dict[tuple[int, int], Decision] = {}
    for decision in standing.filter(pk__in=ids).select_related("image", "tag")[:LATEST]:
        if tag_id := tags.standing_for(decision.tag_id):
            newest.setdefault((decision.image_id, tag_id), decision)
    ballots = read_ballots({image_id for image_id, _ in newest}, tags)
    return [
        decision
        for (image_id, tag_id), decision in newest.items()
        if any(_concerns(b, tag_id, decision) for b in ballots[image_id] if b.user_id == user.pk)
    ]


def _concerns(ballot: Ballot, tag_id: int, decision: Decision) -> bool:
    if ballot.vote(tag_id) is None:
        return bool(ballot.submission and decision.comment)
    return bool(decision.comment) or ballot.answers.get(tag_id, False) != decision.value


def replies(project_id: int, user: User) -> QuerySet[Flag]:
    flags = Flag.objects.filter(image__project=project_id, image__deleted_at=None, user=user)
    return flags.exclude(resolved_at=None).select_related("image").order_by("-pk")[:LATEST]

"""Tagging one image at a time."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from rest_framework import serializers

from tagloom.annotations.drafts import Change, Edit
from tagloom.annotations.flags import raise_flag
from tagloom.annotations.models import MAX_COMMENT_LENGTH, Purpose, Source, Submission
from tagloom.annotations.serializers import ActiveTime, ShownTags
from tagloom.annotations.submissions import Work
from tagloom.core.errors import explain
from tagloom.dispatch import leases, submitting
from tagloom.dispatch.admission import Admission, Detour
from tagloom.dispatch.new_tags import with_own_tags
from tagloom.dispatch.offers import Offer
from tagloom.dispatch.sweeps import renew_holdings
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.quality.practice import lesson_for
from tagloom.workspace import screens
from tagloom.workspace.desk import AboutImage, Desk, Message, fetch_for_all, handles, told
from tagloom.workspace.screens import Json

OWN_SOURCES = frozenset(Source.values) - {Source.API, Source.IMPORTED, Source.SWEPT, Source.RANGE}


class Changes(serializers.Field):  # type: ignore[type-arg]
    """A list of `{"tag": name, "value": true, false or null, "source": how}`."""

    def to_internal_value(self, data: Any) -> dict[str, tuple[bool | None, str]]:
        changes = {}
        for item in data if isinstance(data, list) else [None]:
            match item:
                case {
                    "tag": str(name),
                    "value": True | False | None as value,
                    "source": str(source),
                } if source in OWN_SOURCES:
                    changes[name] = value, source
                case _:
                    raise serializers.ValidationError(
                        "Expected a list of objects with a tag, a value of true, false or null, "
                        f"and a source out of {', '.join(sorted(OWN_SOURCES))}."
                    )
        return changes


class Next(Message):
    # Images that the page already has. With any, the reply is one to preload.
    holding = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=20)


class Back(Message):
    image = serializers.IntegerField(allow_null=True, min_value=0, max_value=2**63 - 1)


class Answer(AboutImage):
    changes = Changes()
    create = serializers.BooleanField(default=False)  # type: ignore[assignment]


class Submit(AboutImage):
    shown = ShownTags(default=dict)
    active_ms = ActiveTime()


class Flag(AboutImage):
    comment = serializers.CharField(max_length=MAX_COMMENT_LENGTH)


@handles("next", Next)
def next_image(desk: Desk, body: Json) -> Json:
    try:
        image_id = leases.lease_next(desk.project_id, desk.user, desk.access()[1], body["holding"])
    except Detour as detour:
        return {"screen": None} | told(detour)
    return desk.show(image_id, on_screen=not body["holding"])


@handles("back", Back)
def go_back(desk: Desk, body: Json) -> Json:
    """The image that this person submitted before the given one, or else their last."""
    own = Submission.objects.filter(user=desk.user, project=desk.project(), image__deleted_at=None)
    if body["image"] and (shown := own.filter(image=body["image"]).first()):
        own = own.filter(pk__lt=shown.pk)
    earlier = own.last()
    if earlier is None:
        raise ValidationError(_("There is no earlier image of yours."))
    return desk.show(earlier.image_id)


@handles("open", AboutImage)
def open_image(desk: Desk, body: Json) -> Json:
    return desk.show(body["image"])


@handles("answer", Answer)
def answer(desk: Desk, body: Json) -> Json:
    if body["create"]:
        image, role = desk.fetch(body["image"])
        with_own_tags(image.project, desk.user, role, body["changes"])
    return answer_all([(desk, body)])[0]


def answer_all(messages: Sequence[tuple[Desk, Json]]) -> list[Json]:
    """Answers from any desks of one project. If one is refused, none is stored."""
    project, images = fetch_for_all([(desk, body["image"]) for desk, body in messages])
    vocabulary = vocabulary_at(project.revision)
    usable = [_usable(body["changes"], vocabulary) for _desk, body in messages]
    edits = [
        Edit(body["image"], desk.user.pk, changes, body["id"])
        for (desk, body), (changes, _remark) in zip(messages, usable, strict=True)
    ]
    return [
        {"suggestions": screens.suggestions(Offer(image, desk.user), answers, settled=True)}
        | remark
        for (desk, _body), (_changes, remark), image, answers in zip(
            messages, usable, images, leases.answer(project.pk, edits), strict=True
        )
    ]


def _usable(named: Json, vocabulary: Vocabulary) -> tuple[list[Change], Json]:
    """A tag that has gone must not cost the others. The reply is to name it."""
    changes, faults = [], []
    for name, rest in named.items():
        try:
            changes.append(Change(vocabulary.id_in_use(name), *rest))
        except ValidationError as fault:
            faults.append(fault)
    if not faults:
        return changes, {}
    if not changes:
        raise ValidationError(faults)
    causes = explain(ValidationError(faults))
    return changes, {"detail": _("%s Your other answers are kept.") % causes}


@handles("submit", Submit)
def submit(desk: Desk, body: Json) -> Json:
    image, role = desk.fetch(body["image"])
    vocabulary = vocabulary_at(image.project.revision)
    # A tag may have been renamed since it was shown, and that must not cost the submission.
    shown = {
        vocabulary.id_of(name): source
        for name, source in body["shown"].items()
        if name in vocabulary
    }
    odds = Offer(image, desk.user).odds(body["shown"])
    work = Work(image.pk, shown=shown, active_ms=body["active_ms"], odds=odds)
    submission = submitting.submit(desk.project_id, desk.user, role, work)
    lesson = lesson_for(submission) if submission.purpose == Purpose.PRACTICE else None
    reply: Json = {"surplus": int(submission.surplus), "lesson": lesson}
    if submission.purpose == Purpose.BARRED:
        return reply | _why_barred(Admission(image.project.revision, desk.user, role))
    if submission.surplus:
        reply["detail"] = _("Someone else was there first. Your work is kept all the same.")
    return reply


def _why_barred(admission: Admission) -> Json:
    obstacle = admission.suspension() or admission.obstacle()
    why = obstacle or _("It is not among those that you are to tag just now.")
    return {"detail": _("That image does not count. %s") % why, "stopped": bool(obstacle)}


@handles("skip", AboutImage)
def skip(desk: Desk, body: Json) -> Json:
    leases.skip(desk.fetch(body["image"])[0], desk.user)
    return {}


@handles("flag", Flag)
def flag(desk: Desk, body: Json) -> Json:
    raise_flag(desk.fetch(body["image"])[0], desk.user, body["comment"], body["id"])
    return {}


@handles("active")
def still_here(desk: Desk, body: Json) -> Json:
    renew_holdings(desk.project().pk, desk.user)
    return {}

"""A project with one of everything in it, and with markup in every text that a person can give."""

from functools import partial
from io import BytesIO
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from tagloom.annotations.flags import raise_flag
from tagloom.exchange.models import Part
from tagloom.exchange.uploads import open_import, receive
from tagloom.galleries.models import stored_name
from tagloom.projects import members
from tagloom.projects.models import Role
from tagloom.studies import services as studies
from tagloom.studies.models import QUESTIONS
from tests.support.data import Api, crowd, image_id, import_files, make_member, make_project, photo

MARKUP = "<img src=x id=hit>\"'><b id=hit>"


def full_campaign():
    """Return the project, and the ids that its addresses take."""
    project = make_project(images=8, overlap=2)
    import_files(project, {f"{MARKUP}/{MARKUP}.jpg": photo()}, [MARKUP, "cats"])
    owner, (ann, bob) = Api(make_member(project, "owner", Role.MANAGER)), crowd(project, 2)
    call, ids = partial(_post, owner), [image_id(project, number) for number in range(8)]
    owner.patch("projects/zoo/", name=MARKUP, guidelines=MARKUP)
    tag = project.tags.get(name=MARKUP)
    owner.patch(f"projects/zoo/tags/{tag.pk}/", description=MARKUP, aliases=["x" + MARKUP])
    owner.patch(f"projects/zoo/tags/{project.tags.get(name='sunset').pk}/", parent="sun")
    group = call("tag-groups/", name=MARKUP, tags=["cat", "dog"])
    for image in [*ids[:4], project.images.last().pk]:
        ann.submit(image, "cat", MARKUP, shown=["cat", "sun"], active_ms=5000)
        bob.submit(image, "cat", negative=[MARKUP], active_ms=4000)
    ann.submit(ids[4], "a proposal " + MARKUP)
    call("sweep/confirm/", tag="sunset", yes=[ids[5]], no=[ids[6]])
    raise_flag(project.images.last(), ann.user, MARKUP, uuid4())
    owner.post(f"images/{ids[0]}/decide/", negative=[MARKUP], comment=MARKUP)
    call("predictions/", model=MARKUP, predictions=[{"image": ids[6], "tags": {"dog": 0.7}}])
    call("standings/", username="person1", standing="paused", reason=MARKUP)
    call("changes/", action="make_gold", filter={"id": [ids[1]]})
    call("changes/", action="delete", filter={"id": [ids[7]]})
    change = call("changes/", action="merge", tag="cats", into="cat")
    audit = call("audits/", size=1)
    study = studies.start_study(project, owner.user, MARKUP, ["none", "fused"], 1)
    project.revision.refresh_from_db()
    while block := studies.current_block(project.revision, ann.user):
        studies.end_block(block, dict.fromkeys(QUESTIONS, 3))
    studies.close_study(study, owner.user)
    invitation = members.invite(project, owner.user, 1, public=True, consent=MARKUP)
    entrant = members.enter(invitation, None, participant_id="p1")
    batch = open_import(project, owner.user)
    receive(batch, Part.LABELS, [("labels.csv", BytesIO(b"file,tags\n"))])
    gallery = project.galleries.get(name="g")
    owner.patch(f"projects/zoo/galleries/{gallery.pk}/", priority=1, assignees=["person0"])
    project.galleries.filter(pk=gallery.pk).update(video="0" * 64)
    for version in ("original", "preview"):
        default_storage.save(stored_name(version, "0" * 64), ContentFile(b"film"))
    # Added after the last submission, so that it is never called.
    webhook = project.webhooks.create(url="https://hooks.invalid/", events=["submission.created"])
    attempts = [{"at": "2027-01-01T00:00:00Z", "outcome": MARKUP}]
    webhook.deliveries.create(event="submission.created", due_at=None, attempts=attempts)
    return project, {
        "slug": project.slug,
        "image_id": ids[0],
        "gallery_id": gallery.pk,
        "job_id": project.jobs.first().pk,
        "tag_id": tag.pk,
        "group_id": group["id"],
        "user_id": ann.user.pk,
        "invitation_id": invitation.pk,
        "flag_id": project.images.last().flags.get().pk,
        "change_id": change["id"],
        "audit_id": audit["id"],
        "study_id": study.pk,
        "webhook_id": webhook.pk,
        "import_id": batch.pk,
        "export_id": call("exports/", name="v1")["id"],
        "token_id": ann.token.pk,
        "table": "methods",
        "invitation": invitation.secret,
        "entrant": entrant.secret,
    }


def _post(api, path, **body):
    return api.post(f"projects/zoo/{path}", **body)

"""One of every kind of record, for the home folder that a release stores."""

from django.apps import apps
from django.core.management import call_command
from django.utils import timezone

from tagloom.annotations.credits import keep_credit
from tagloom.console.summary import summarise
from tagloom.jobs.models import Worker
from tagloom.jobs.services import enqueue
from tagloom.projects.models import Role
from tagloom.quality.models import Suspicion
from tagloom.suggestions.models import LwtpSettings, TextFeature
from tagloom.users.models import Attempts
from tagloom.users.services import open_setup
from tests.support.campaign import full_campaign
from tests.support.data import Api, image_id, make_member
from tests.support.sockets import session_key
from tests.support.training import train


def make_every_record():
    """Return a manager's token, and the id of an image that is still open."""
    call_command("migrate", verbosity=0)
    project, parts = full_campaign()
    project.webhooks.update(events=[])  # its address leads nowhere, and retries take hours
    manager = Api(make_member(project, "keeper", Role.MANAGER))
    manager.patch("projects/zoo/", feature_set="classic")  # which needs no download
    manager.call("post", f"images/{image_id(project, 5)}/skip/", headers={"Idempotency-Key": "1"})
    manager.submit(manager.next(project), "cat")  # the audited image
    manager.patch(f"projects/zoo/galleries/{parts['gallery_id']}/", assignees=["keeper"])
    manager.next(project)
    manager.post("projects/zoo/sweep/", tag="dog")
    keep_credit(project.pk, manager.user.submissions.all())
    LwtpSettings.objects.create(project=project)
    enqueue(summarise, project.pk)
    train(manager, project)
    project.webhooks.update(events=["submission.created"])
    open_setup()
    session_key(manager.user)
    # These come about only with a running server, or with far more images.
    Worker.objects.create(name="worker", seen_at=timezone.now())
    Attempts.objects.create(key="key", count=1, forgotten_at=timezone.now())
    TextFeature.objects.create(extractor="other", text="cat", vector=bytes(4))
    label = {"image_id": parts["image_id"], "tag_id": parts["tag_id"], "present": True}
    Suspicion.objects.create(project=project, probability=0.1, **label)

    ours = [model for model in apps.get_models() if model.__module__.startswith("tagloom.")]
    empty = [model.__name__ for model in ours if not model._base_manager.exists()]
    assert not empty, empty
    return manager.token.secret, image_id(project, 6)

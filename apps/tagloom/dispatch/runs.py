"""Choose a person's next image so that they work through neighbours, apart from the others."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from tagloom.core.sql import prepared
from tagloom.dispatch.models import Lease, Run, Skip
from tagloom.galleries.models import Image
from tagloom.users.models import User

RUN_LENGTH = 25
RUN_TIME = timedelta(minutes=30)  # after which a run no longer keeps others away


def free_images(project_id: int, user_id: int) -> QuerySet[Image]:
    return Image.objects.filter(
        ~Exists(Lease.objects.filter(image=OuterRef("pk"))),
        ~Exists(Skip.objects.filter(image=OuterRef("pk"), user=user_id)),
        project=project_id,
        finished=False,
    ).order_by("gallery_id", "position")


@prepared
def _rest_of_run(project_id: int, user_id: int) -> QuerySet[Image]:
    run = Run.objects.filter(project=project_id, user=user_id)
    start = Subquery(run.values("start"))
    return free_images(project_id, user_id).filter(
        gallery=Subquery(run.values("gallery")),
        position__gte=start,
        position__lt=start + RUN_LENGTH,
    )[:1]


def choose_image(project_id: int, user: User) -> Image | None:
    return next(iter(_rest_of_run(project_id, user.pk)), None) or _start_run(project_id, user)


def _start_run(project_id: int, user: User) -> Image | None:
    """Go on in the same gallery if possible, in a stretch that nobody else is working through."""
    free = free_images(project_id, user.pk)
    run = Run.objects.filter(project=project_id, user=user).first()
    onward = free.filter(gallery=run.gallery_id, position__gte=run.start) if run else free.none()
    unclaimed = ~Exists(
        Run.objects.filter(
            gallery=OuterRef("gallery"),
            start=OuterRef("position") / RUN_LENGTH * RUN_LENGTH,
            started_at__gt=timezone.now() - RUN_TIME,
        ).exclude(user=user)
    )
    # When everything left is in someone's run, share one.
    image = onward.filter(unclaimed).first() or free.filter(unclaimed).first() or free.first()
    if image:
        start = image.position // RUN_LENGTH * RUN_LENGTH
        stretch = {"gallery_id": image.gallery_id, "start": start}
        Run.objects.update_or_create(
            stretch | {"started_at": timezone.now()}, project_id=project_id, user=user
        )
    return image

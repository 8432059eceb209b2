"""Choose a person's next image so that they work through neighbours, apart from the others."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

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


def choose_image(project_id: int, user: User) -> Image | None:
    free = free_images(project_id, user.pk)
    run = Run.objects.filter(project=project_id, user=user).first()
    onward = free.filter(gallery=run.gallery_id, position__gte=run.start) if run else free.none()
    if run and (image := onward.filter(position__lt=run.start + RUN_LENGTH).first()):
        return image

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

"""Whether a person may be given work just now, and if not, what they are told."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tagloom.annotations.models import Credit, Purpose, Submission, Sweep
from tagloom.annotations.rules import Rules, rules_at
from tagloom.core.sql import prepared
from tagloom.dispatch.availability import left_for
from tagloom.dispatch.models import Lease
from tagloom.galleries.models import Assignment
from tagloom.projects.models import Entrant, Revision, Role, Status
from tagloom.quality.practice import practice_left
from tagloom.studies import services as studies
from tagloom.studies.models import SWEEP
from tagloom.users.models import User


class Detour(PermissionDenied):
    """`page` names the route of the project's page to go to instead, if there is one."""

    def __init__(self, reason: str, page: str | None = None) -> None:
        super().__init__(reason)
        self.page = page


@prepared
def _entrants(project_id: int, user_id: int) -> QuerySet[Entrant]:
    return Entrant.objects.filter(project=project_id, user=user_id).select_related("invitation")


@prepared
def _assignees(image_id: int) -> QuerySet[Assignment, int]:
    return Assignment.in_force().filter(gallery__images=image_id).values_list("user", flat=True)


@dataclass
class Admission:
    revision: Revision
    user: User
    role: Role

    def __post_init__(self) -> None:
        self.rules: Rules = rules_at(self.revision)
        self.project = self.rules.project
        self.entrant = next(iter(_entrants(self.project.pk, self.user.pk)), None)

    def suspension(self) -> Detour | None:
        """What stops someone even from changing their earlier work."""
        if self.user.pk in self.rules.restricted:
            return Detour(_("Your work in this project is on hold. Please ask its manager."))
        if self.project.status == Status.PAUSED:
            return Detour(_("This project is paused. Please come back later."))
        if self.project.status == Status.CLOSED:
            return Detour(_("This project is closed. Thank you for your work."))
        return None

    def obstacle(self) -> Detour | None:
        """What stops someone from taking on anything new."""
        if self.entrant and self.has_completed():
            return Detour(_("You have done your part. Thank you."), "done")
        if self._is_capped():
            return Detour(_("This project has all the work that it asked for. Thank you."))
        return self.suspension()

    def may_take(self, image_id: int) -> bool:
        """Whether the person's work counts on an image that they were not given."""
        if self.obstacle():
            return False
        assignees = _assignees(image_id) if self.role == Role.ANNOTATOR else []
        return not assignees or self.user.pk in assignees

    def check(self, *, sweeping: bool) -> None:
        """Raise the detour, if this way of working is not open to the person now."""
        if obstacle := self.obstacle():
            raise obstacle
        practising = self.practice_left()
        if practising or not (block := studies.current_block(self.revision, self.user)):
            if sweeping and (self.entrant or practising):
                raise Detour(_("Your part is to tag one image at a time."), "workspace")
            return
        if studies.is_over(block):
            raise Detour(_("Please rate the way in which you have just tagged."), "rate")
        if sweeping != (block.method == SWEEP):
            page = "workspace" if sweeping else "sweep"
            raise Detour(_("The study goes on with another way of tagging."), page)

    def practice_left(self) -> list[int]:
        must = self.role == Role.ANNOTATOR and self.project.practice_images
        return practice_left(self.project, self.user) if must else []

    def may_hold_more(self, held: int) -> bool:
        """Leases become submissions, so they count towards a quota and the cap."""
        if self._is_at_quota(held):
            return False
        if (cap := self.project.submission_cap) is None:
            return True
        leases = Lease.objects.filter(project=self.project.pk, expires_at__gt=timezone.now())
        return self.revision.submissions + leases.count() < cap

    def has_completed(self) -> bool:
        """Whether an entrant's stored work earns the completion code.

        It also does when the project runs out of work for them, which is not their fault.
        """
        assert self.entrant
        if self.entrant.completed_at:
            return True
        if self.user.pk in self.rules.restricted or not self._has_worked():
            return False
        if self._is_at_quota() or self._is_capped():
            return True
        left = left_for(self.project.pk, self.user.pk)
        return self.project.status == Status.CLOSED or not left.exists()

    def _has_worked(self) -> bool:
        own = {"project": self.project.pk, "user": self.user}
        submissions = Submission.objects.exclude(purpose=Purpose.BARRED)
        tables: list[Any] = [submissions, Sweep.objects, Credit.objects]
        return any(rows.filter(**own).exists() for rows in tables)

    def _is_at_quota(self, held: int = 0) -> bool:
        """A study goes by the minute, and is of no use unless it is seen through."""
        if not self.entrant or studies.current_block(self.revision, self.user):
            return False
        own = {"project": self.project.pk, "user": self.user}
        work = Submission.objects.exclude(purpose__in=[Purpose.BARRED, Purpose.PRACTICE])
        earlier = sum(Credit.objects.filter(**own).values_list("submitted", flat=True))
        return work.filter(**own).count() + earlier + held >= self.entrant.invitation.images_each

    def _is_capped(self) -> bool:
        cap = self.project.submission_cap
        return cap is not None and self.revision.submissions >= cap


def complete(admission: Admission) -> Entrant | None:
    """The person as an entrant, if they have earned their completion code. That then stays so."""
    entrant = admission.entrant
    if not (entrant and admission.has_completed()):
        return None
    with transaction.atomic():
        Entrant.objects.filter(pk=entrant.pk, completed_at=None).update(completed_at=timezone.now())
    return entrant

"""Remove a person, and on request cut every tie between them and their work in the project."""

import secrets

from django.db import transaction
from django.db.models import Q

from tagloom.annotations.models import Restriction, Standing
from tagloom.core.chunks import id_chunks
from tagloom.galleries.planning import end_assignments
from tagloom.jobs.kinds import Lane, Progress, job
from tagloom.jobs.runner import start
from tagloom.jobs.services import enqueue
from tagloom.projects.members import remove_member
from tagloom.projects.models import Project, Revision
from tagloom.projects.ownership import links, owned_models, rows_of
from tagloom.projects.signals import results_outdated
from tagloom.quality.weighing import weigh
from tagloom.users.models import User
from tagloom.users.services import stand_in

QUICK = 2000  # changes in the project


@transaction.atomic
def remove_person(project: Project, user: User, by: User | None, *, anonymise: bool) -> None:
    remove_member(project, user, by)
    end_assignments(project.pk, user)  # or their galleries would wait for them for good
    if not anonymise:
        return
    project.entrants.filter(user=user).delete()
    nobody, revision = stand_in(f"anonymous-{secrets.token_hex(4)}"), Revision.lock(project.pk)
    if Restriction.objects.filter(project=project, user=user, standing=Standing.EXCLUDED):
        # Before any of their votes is moved, so that none ever counts.
        Restriction.objects.create(project=project, user=nobody, standing=Standing.EXCLUDED)
        revision.advance("rules")
    start(move_work, project.pk, quick=revision.results <= QUICK, old=user.pk, new=nobody.pk)


@job("Anonymise a person's work", Lane.ERRAND, must_finish=True)
def move_work(project: Project, progress: Progress, old: int = 0, new: int = 0) -> None:
    """It ends by forgetting its arguments, and may yet be run again."""
    models = [model for model in owned_models() if model is not Restriction]
    for number, model in enumerate(models):
        progress.report("Anonymising", number / len(models))
        for link in (each for each in links(model) if each.related_model is User):
            for ids in id_chunks(rows_of(model, project.pk).filter(**{link.name: old}), 1000):
                with transaction.atomic():
                    Revision.lock(project.pk)
                    model._base_manager.filter(pk__in=ids).update(**{link.name: new})
    with transaction.atomic():
        Revision.lock(project.pk).advance("rules")
        Restriction.objects.filter(project=project, user=old).delete()
        project.jobs.filter(Q(arguments__old=old) | Q(arguments__user_id=old)).update(arguments={})
        # Some may have been derived half way.
        results_outdated.send(None, project_id=project.pk, user_id=new)
        enqueue(weigh, project.pk)

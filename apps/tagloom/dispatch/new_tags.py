"""Tags that people create as they work."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from tagloom.dispatch.admission import Admission
from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.projects.tags import with_tags
from tagloom.projects.vocabulary import Vocabulary, vocabulary_at
from tagloom.users.models import User


def with_own_tags(project: Project, user: User, role: Role, names: Collection[str]) -> Vocabulary:
    """Create those of the tags that are new. Everyone gets them, so the person must be at work."""
    if any(name not in vocabulary_at(project.revision) for name in names):
        if not policy.may_create_tags(project, role):
            raise PermissionDenied(_("The manager has closed this project's vocabulary."))
        if role != Role.MANAGER and (why := Admission(project.revision, user, role).suspension()):
            raise why
    return with_tags(project.revision, names, user, proposed=role != Role.MANAGER)

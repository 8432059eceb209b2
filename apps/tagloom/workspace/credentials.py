"""What a socket was opened with, and whether that still holds."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.utils import timezone

from tagloom.projects.models import Membership, Project
from tagloom.users.authentication import user_of_token
from tagloom.users.models import ApiToken, Scope, User

# Close codes. The page keeps its unsent answers after any.
SIGNED_OUT = 4401
NO_ACCESS = 4403


@dataclass(frozen=True, eq=False)
class Credential:
    user: User
    session_key: str = ""  # unless it is the user's token

    @classmethod
    def of(cls, authorization: str, cookies: Mapping[str, str]) -> "Credential | None":
        if authorization:
            user = user_of_token(authorization.removeprefix("Bearer ").strip())
            return cls(user) if user and user.token and user.token.scope != Scope.READ else None
        request, key = HttpRequest(), cookies.get(settings.SESSION_COOKIE_NAME, "")
        request.session = SessionStore(key)
        found = auth.get_user(request)
        return cls(found, key) if isinstance(found, User) else None


def lapsed(credentials: Collection[Credential], project_id: int) -> dict[Credential, int]:
    """The close code of each that no longer holds, in four queries however many there are."""
    now, member = timezone.now(), Membership.objects.filter(project=project_id, user=OuterRef("pk"))
    users = User.objects.filter(pk__in={each.user.pk for each in credentials}, is_active=True)
    rows = users.values_list("pk", "password", "is_superuser", Exists(member))
    current = {pk: (password, admin or belongs) for pk, password, admin, belongs in rows}
    sessions = Session.objects.filter(
        pk__in={c.session_key for c in credentials}, expire_date__gt=now
    )
    tokens = ApiToken.objects.filter(pk__in={c.user.token.pk for c in credentials if c.user.token})
    valid = {*sessions.values_list("pk", flat=True), *(t.pk for t in tokens if not t.has_expired)}
    exists = Project.objects.filter(pk=project_id).exists()

    codes = {}
    for each in credentials:
        password, has_access = current.get(each.user.pk, (None, False))
        key = each.user.token.pk if each.user.token else each.session_key
        if (
            key not in valid
            or password is None
            or (each.session_key and password != each.user.password)
        ):
            codes[each] = SIGNED_OUT
        elif not (has_access and exists):
            codes[each] = NO_ACCESS
    return codes

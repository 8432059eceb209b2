from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.addresses import public_address
from tagloom.core.schema import documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.projects import members
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Invitation, Role
from tagloom.users.models import User


class Member(KnownFieldsOnly):
    username = serializers.CharField(source="user")
    role = serializers.ChoiceField(Role.choices)

    def validate_username(self, username: str) -> User:
        if user := User.objects.filter(username=username).first():
            return user
        raise serializers.ValidationError(f"There is no account called “{username}”.")


class Link(KnownFieldsOnly, serializers.ModelSerializer[Invitation]):
    days = serializers.IntegerField(min_value=1, max_value=365, default=14, write_only=True)
    url = serializers.CharField(read_only=True, default="", help_text="Given only once.")

    class Meta:
        model = Invitation
        read_only_fields = ("expires_at",)
        fields = (
            *("id", "url", "role", "days", "expires_at", "public", "consent"),
            *("most_people", "images_each", "completion_code", "completion_url"),
        )


class Members(ProjectApi):
    @documented("list_members", reply=Member(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.memberships.select_related("user"), Member)

    @documented("set_member", Member, Member, status=201)
    def post(self, request: Request, slug: str) -> Response:
        """Add a member, or change their role."""
        body = validated(Member, request.data)
        member = members.set_role(self.project, body["user"], Role(body["role"]), self.user)
        return Response(Member(member).data, status=201)


class Invitations(ProjectApi):
    gives_a_secret = True

    @documented("list_invitations", reply=Link(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(members.open_invitations(self.project), Link)

    @documented("create_invitation", Link, Link, status=201)
    def post(self, request: Request, slug: str) -> Response:
        invitation = members.invite(self.project, self.user, **validated(Link, request.data))
        url = public_address(request._request, reverse("join", args=[invitation.secret]))
        return Response({**Link(invitation).data, "url": url}, status=201)


class OneInvitation(ProjectApi):
    @documented("revoke_invitation")
    def delete(self, request: Request, slug: str, invitation_id: int) -> Response:
        members.revoke_invitation(self.project, invitation_id, self.user)
        return Response(status=204)

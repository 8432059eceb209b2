"""The admin site. Projects have pages of their own; accounts use Django's model pages."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.sites import UnfoldAdminSite

from tagloom.console.pages import (
    activity,
    browse,
    changes,
    dashboard,
    exchange,
    galleries,
    image,
    invitations,
    people,
    projects,
    quality,
    settings,
    studies,
    tags,
    webhooks,
)
from tagloom.core.addresses import public_address
from tagloom.core.validation import require
from tagloom.projects import policy
from tagloom.users.models import User
from tagloom.users.services import reset_path

PROJECT_PAGES = {
    "overview": ("", dashboard.dashboard),
    "status": ("status/", dashboard.status),
    "train": ("train/", dashboard.train),
    "job": ("jobs/<int:job_id>/", dashboard.change_job),
    "import": ("import/", exchange.import_page),
    "export": ("export/", exchange.export_page),
    "delete-export": ("export/<int:export_id>/delete/", exchange.delete_export),
    "images": ("images/", browse.browse),
    "duplicates": ("images/duplicates/", browse.duplicates),
    "purge-images": ("images/purge/", browse.purge),
    "image": ("images/<int:image_id>/", image.image_page),
    "decide": ("images/<int:image_id>/decide/", image.decide_tag),
    "change": ("change/", changes.confirm_change),
    "undo": ("changes/<int:change_id>/undo/", changes.undo_change),
    "galleries": ("galleries/", galleries.gallery_list),
    "gallery": ("galleries/<int:gallery_id>/", galleries.plan),
    "tags": ("tags/", tags.tag_list),
    "approve-tags": ("tags/approve/", tags.approve),
    "tag": ("tags/<int:tag_id>/", tags.edit_tag),
    "new-group": ("tags/groups/new/", tags.edit_group),
    "group": ("tags/groups/<int:group_id>/", tags.edit_group),
    "people": ("people/", people.people_list),
    "work": ("people/work.csv", people.work_csv),
    "person": ("people/<int:user_id>/", people.person_page),
    "change-person": ("people/<int:user_id>/change/", people.change_person),
    "invite": ("people/invite/", invitations.invite),
    "public-link": ("people/public-link/", invitations.public_link),
    "invitation": ("people/invitations/<int:invitation_id>/revoke/", invitations.revoke),
    "quality": ("quality/", quality.quality),
    "start-audit": ("quality/audits/", quality.start_audit),
    "stop-audit": ("quality/audits/<int:audit_id>/stop/", quality.stop_audit),
    "studies": ("studies/", studies.study_list),
    "study": ("studies/<int:study_id>/", studies.study_page),
    "study-table": ("studies/<int:study_id>/<slug:table>.csv", studies.table_csv),
    "settings": ("settings/", settings.campaign),
    "delete": ("settings/delete/", settings.delete),
    "models": ("models/", settings.models),
    "lwtp": ("models/lwtp/", settings.lwtp),
    "webhooks": ("webhooks/", webhooks.webhook_list),
    "webhook": ("webhooks/<int:webhook_id>/", webhooks.deliveries),
    "activity": ("activity/", activity.activity),
}


class Console(UnfoldAdminSite):  # type: ignore[misc]
    def has_permission(self, request: HttpRequest) -> bool:
        return isinstance(request.user, User) and policy.may_create_projects(request.user)

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return projects.project_list(request)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one sign-in page, for everybody."""
        if self.has_permission(request):
            return redirect("admin:index")
        if request.user.is_authenticated:
            return render(request, "403.html", {"exception": "This is for managers."}, status=403)
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def extra_urls(self) -> list[Any]:
        return [
            path("projects/new/", self.admin_view(projects.new_project), name="new-project"),
            path("bin/<slug:name>/", self.admin_view(projects.deleted_project), name="bin"),
            *(
                path(f"project/<slug:slug>/{route}", self.admin_view(view), name=name)
                for name, (route, view) in PROJECT_PAGES.items()
            ),
        ]


class AccountForm(UserChangeForm):  # type: ignore[misc]
    def clean(self) -> dict[str, Any]:
        fields: dict[str, Any] = super().clean()
        # Locked, so that two cannot step down at once.
        admins = User.objects.select_for_update().filter(is_active=True, is_superuser=True)
        require(
            (fields["is_active"] and fields["is_superuser"])
            or list(admins.order_by("pk")) != [self.instance],
            f"{self.instance} is the only active administrator. Appoint another one first.",
        )
        return fields


class AccountAdmin(UserAdmin, ModelAdmin):  # type: ignore[misc, type-arg]
    """For administrators, who alone hold Django's model permissions."""

    form = AccountForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active", "is_superuser")}),
    )
    list_display = ("username", "is_active", "administrator", "last_login")
    list_filter = ("is_active", "is_superuser")
    search_fields = ("username", "email")
    filter_horizontal = ()
    actions = ("make_reset_links",)

    @admin.display(boolean=True, ordering="is_superuser")
    def administrator(self, user: User) -> bool:
        return user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # their work refers to them; switch the account off instead

    @admin.action(description="Make a link for setting a new password", permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users[:20]:
            try:
                messages.info(request, f"For {user}: {public_address(request, reset_path(user))}")
            except ValidationError as error:
                messages.error(request, error.messages[0])


site = Console()
site.register(User, AccountAdmin)

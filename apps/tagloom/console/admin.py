"""The admin site. Projects have pages of their own; accounts use Django's model pages."""

from typing import Any

from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.sites import UnfoldAdminSite

from tagloom.console import images, imports, overview, people, projects, tags
from tagloom.projects import policy
from tagloom.users.models import User

PROJECT_PAGES = {
    "overview": ("", overview.overview),
    "status": ("status/", overview.status),
    "train": ("train/", overview.train),
    "resolve-flag": ("flags/<int:flag_id>/resolve/", overview.resolve),
    "export": ("export.csv", overview.export),
    "import": ("import/", imports.import_page),
    "import-pictures": ("import/pictures/", imports.add_pictures),
    "import-finish": ("import/finish/", imports.finish),
    "images": ("images/", images.image_list),
    "image": ("images/<int:image_id>/", images.image_page),
    "tags": ("tags/", tags.tag_list),
    "tag": ("tags/<int:tag_id>/", tags.edit_tag),
    "people": ("people/", people.people),
    "member": ("people/<int:member_id>/", people.change_member),
    "invitation": ("invitations/<int:invitation_id>/revoke/", people.revoke_invitation),
    "settings": ("settings/", projects.change_settings),
    "lwtp": ("lwtp/", projects.change_lwtp),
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
            *(
                path(f"project/<slug:slug>/{route}", self.admin_view(view), name=name)
                for name, (route, view) in PROJECT_PAGES.items()
            ),
        ]


class AccountAdmin(UserAdmin, ModelAdmin):  # type: ignore[misc, type-arg]
    """For administrators, who alone hold Django's model permissions."""

    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active", "is_superuser")}),
    )
    list_display = ("username", "is_active", "is_superuser", "last_login")
    list_filter = ("is_active", "is_superuser")
    search_fields = ("username", "email")
    filter_horizontal = ()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # their work refers to them; switch the account off instead


site = Console()
site.register(User, AccountAdmin)

from django.urls import include, path, re_path

from tagloom.console.admin import site
from tagloom.site import views

api = [
    path("", include(f"tagloom.{app}.api"))
    for app in ("users", "projects", "jobs", "suggestions", "dispatch")
]

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("api/v1/", include(api)),
    re_path(r"^api/", views.unknown_call),
    path("admin/", site.urls),
    path("", include("tagloom.users.urls")),
    path("", include("tagloom.projects.urls")),
    path("", include("tagloom.galleries.urls")),
    path("", include("tagloom.workspace.urls")),
]

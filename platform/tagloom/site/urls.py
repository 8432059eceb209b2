from collections.abc import Callable

from django.conf import settings
from django.http import HttpResponse
from django.urls import include, path, re_path
from django.utils.module_loading import import_string

from tagloom.console.admin import site
from tagloom.site import views

# Addresses are tried in order, so the busiest come first.
APPS_WITH_AN_API = (
    *("dispatch", "users", "projects", "jobs", "galleries", "quality", "suggestions"),
    *("studies", "curation", "workspace", "exchange", "webhooks", "console"),
)


def _loaded_late(name: str, **options: str) -> Callable[..., HttpResponse]:
    """Few processes ever serve the schema, and its libraries are large."""
    view = f"drf_spectacular.views.{name}"
    return lambda request: import_string(view).as_view(**options)(request)


urlpatterns = [
    path("api/v1/", include([path("", include(f"tagloom.{app}.api")) for app in APPS_WITH_AN_API])),
    path("api/schema.json", _loaded_late("SpectacularJSONAPIView"), name="schema"),
    path(
        "api/docs/", _loaded_late("SpectacularSwaggerSplitView", url_name="schema"), name="api-docs"
    ),
    re_path(r"^api/", views.unknown_call),
    path("admin/", site.urls),
    *(
        path("", include(f"tagloom.{app}.urls"))
        for app in ("users", "projects", "galleries", "workspace")
    ),
]
if settings.OIDC_NAME:
    urlpatterns.append(path("sso/", include("allauth.urls")))

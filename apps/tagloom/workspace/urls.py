from typing import Any

from django.urls import path
from django.views.i18n import JavaScriptCatalog

from tagloom.workspace import views
from tagloom.workspace.consumer import WorkspaceConsumer

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<slug:slug>/", views.workspace, name="workspace"),
    path("projects/<slug:slug>/sweep/", views.sweep, name="sweep"),
    path("projects/<slug:slug>/messages/", views.message),
    path(
        "translations.js",
        JavaScriptCatalog.as_view(packages=["tagloom.workspace"]),
        name="translations",
    ),
]

consumer: Any = WorkspaceConsumer.as_asgi()
sockets: list[Any] = [path("projects/<slug:slug>/socket/", consumer)]

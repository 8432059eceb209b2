from typing import Any

from django.urls import path
from django.views.i18n import JavaScriptCatalog

from tagloom.workspace import messages, views  # noqa: F401  (registers the handlers)
from tagloom.workspace.consumer import WorkspaceConsumer

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<slug:slug>/", views.workspace, name="workspace"),
    path("projects/<slug:slug>/sweep/", views.sweep, name="sweep"),
    path("projects/<slug:slug>/review/", views.review, name="review"),
    path("projects/<slug:slug>/feedback/", views.feedback, name="feedback"),
    path("projects/<slug:slug>/rate/", views.rate, name="rate"),
    path("projects/<slug:slug>/done/", views.done, name="done"),
    path("projects/<slug:slug>/messages/", views.message),
    path(
        "translations.js",
        JavaScriptCatalog.as_view(packages=["tagloom.workspace"]),
        name="translations",
    ),
]

consumer: Any = WorkspaceConsumer.as_asgi()
sockets: list[Any] = [path("projects/<slug:slug>/socket/", consumer)]

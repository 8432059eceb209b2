from typing import Any

from django.urls import path

from tagloom.workspace import views
from tagloom.workspace.consumer import WorkspaceConsumer

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<slug:slug>/", views.workspace, name="workspace"),
]

consumer: Any = WorkspaceConsumer.as_asgi()
sockets: list[Any] = [path("projects/<slug:slug>/socket/", consumer)]

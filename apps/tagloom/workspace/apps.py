from django.apps import AppConfig
from django.conf import settings


class WorkspaceConfig(AppConfig):
    name = "tagloom.workspace"

    def ready(self) -> None:
        from tagloom.projects.signals import revision_moved
        from tagloom.workspace.nudges import nudge

        if settings.REDIS_URL:
            revision_moved.connect(nudge)

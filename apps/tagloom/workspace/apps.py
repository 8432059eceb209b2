from django.apps import AppConfig


class WorkspaceConfig(AppConfig):
    name = "tagloom.workspace"

    def ready(self) -> None:
        from tagloom.workspace.messages import lookups, sweeping, tagging  # noqa: F401  (handlers)

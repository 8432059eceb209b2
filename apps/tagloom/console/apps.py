from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "tagloom.console"

    def ready(self) -> None:
        from tagloom.console import summary  # noqa: F401  (registers its job)

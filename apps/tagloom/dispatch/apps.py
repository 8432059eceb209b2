from django.apps import AppConfig


class DispatchConfig(AppConfig):
    name = "tagloom.dispatch"

    def ready(self) -> None:
        from tagloom.dispatch import recount  # noqa: F401  (registers its job and receiver)

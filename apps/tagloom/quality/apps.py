from django.apps import AppConfig


class QualityConfig(AppConfig):
    name = "tagloom.quality"

    def ready(self) -> None:
        from tagloom.quality import triggers  # noqa: F401  (registers jobs and receivers)

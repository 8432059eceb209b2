from django.apps import AppConfig


class SuggestionsConfig(AppConfig):
    name = "tagloom.suggestions"

    def ready(self) -> None:
        from tagloom.suggestions import (  # noqa: F401  (registers jobs and receivers)
            predictions,
            search,
            suspicions,
            triggers,
        )

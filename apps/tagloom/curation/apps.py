from django.apps import AppConfig


class CurationConfig(AppConfig):
    name = "tagloom.curation"

    def ready(self) -> None:
        from tagloom.curation import anonymity, bin, changes, duplicates  # noqa: A004, F401  (jobs)

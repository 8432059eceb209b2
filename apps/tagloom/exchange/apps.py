from django.apps import AppConfig


class ExchangeConfig(AppConfig):
    name = "tagloom.exchange"

    def ready(self) -> None:
        from tagloom.exchange import exports, uploads  # noqa: F401  (registers their jobs)

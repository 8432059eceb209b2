from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "tagloom.webhooks"

    def ready(self) -> None:
        from tagloom.webhooks import events  # noqa: F401  (registers the job and the receivers)

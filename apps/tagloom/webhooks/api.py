from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import documented
from tagloom.core.validation import KnownFieldsOnly, validated
from tagloom.projects.apiview import ProjectApi
from tagloom.webhooks import services
from tagloom.webhooks.models import Delivery, Event, Webhook


class Hook(KnownFieldsOnly, serializers.ModelSerializer[Webhook]):
    events = serializers.ListField(
        child=serializers.ChoiceField(Event.choices), min_length=1, max_length=20
    )

    class Meta:
        model = Webhook
        fields = ("id", "url", "events")

    def to_representation(self, webhook: Webhook) -> dict[str, Any]:
        return super().to_representation(webhook) | {"url": str(webhook)}


class NewHook(Hook):
    secret = serializers.CharField(read_only=True, help_text="Given only once.")

    class Meta(Hook.Meta):
        fields = (*Hook.Meta.fields, "secret")  # type: ignore[assignment]


class DeliveryLog(serializers.ModelSerializer[Delivery]):
    class Meta:
        model = Delivery
        fields = ("id", "event", "body", "created_at", "delivered", "due_at", "attempts")


class Hooks(ProjectApi):
    gives_a_secret = True

    @documented("list_webhooks", reply=Hook(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.webhooks.all(), Hook)

    @documented("add_webhook", Hook, NewHook, status=201)
    def post(self, request: Request, slug: str) -> Response:
        webhook = services.add_webhook(self.project, self.user, **validated(Hook, request.data))
        return Response(NewHook(webhook).data, status=201)


class OneHook(ProjectApi):
    @documented("remove_webhook")
    def delete(self, request: Request, slug: str, webhook_id: int) -> Response:
        services.remove_webhook(get_object_or_404(self.project.webhooks, pk=webhook_id), self.user)
        return Response(status=204)


class Deliveries(ProjectApi):
    @documented("list_deliveries", reply=DeliveryLog(many=True))
    def get(self, request: Request, slug: str, webhook_id: int) -> Response:
        webhook = get_object_or_404(self.project.webhooks, pk=webhook_id)
        return self.page(webhook.deliveries.all(), DeliveryLog)


urlpatterns = [
    path("projects/<slug:slug>/webhooks/", Hooks.as_view()),
    path("projects/<slug:slug>/webhooks/<int:webhook_id>/", OneHook.as_view()),
    path("projects/<slug:slug>/webhooks/<int:webhook_id>/deliveries/", Deliveries.as_view()),
]

from functools import partial

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tagloom.console.forms import Themed
from tagloom.console.pages.base import for_manager, page, paged
from tagloom.projects.models import Project
from tagloom.users.authentication import signed_in
from tagloom.webhooks import services
from tagloom.webhooks.models import Event


class WebhookForm(Themed, forms.Form):
    url = forms.URLField(label="Address", max_length=500, assume_scheme="https")
    events = forms.MultipleChoiceField(
        label="Call it when", choices=Event.choices, widget=forms.CheckboxSelectMultiple
    )


@for_manager
def webhook_list(request: HttpRequest, project: Project) -> HttpResponse:
    form, secret = WebhookForm(request.POST or None), None
    if form.is_done_by(partial(services.add_webhook, project, signed_in(request))):
        form, secret = WebhookForm(), form.outcome.secret
    context = {"form": form, "secret": secret, "webhooks": project.webhooks.order_by("pk")}
    return page(request, "webhooks", "Webhooks", project=project, **context)


@for_manager
def deliveries(request: HttpRequest, project: Project, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(project.webhooks, pk=webhook_id)
    if request.method == "POST":
        services.remove_webhook(webhook, signed_in(request))
        return redirect("admin:webhooks", project.slug)
    shown = paged(request, webhook.deliveries.defer("body").order_by("-pk"))
    return page(request, "webhook", f"Calls to {webhook}", project=project, shown=shown)

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from tagloom.site import views

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
# The admin's theme and the API's browser set styles inline, and the theme evaluates expressions.
# Inline scripts stay forbidden there too.
LOOSER = "; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:"
PROBES = {"/healthz": views.health, "/readyz": views.readiness, "/metrics": views.metrics}


def probes(get_response: Handler) -> Handler:
    """Balancers and monitors come by any name and over HTTP, so they go before those checks."""
    return lambda request: PROBES.get(request.path_info, get_response)(request)


def content_security_policy(get_response: Handler) -> Handler:
    # Browsers apply form-action to a form's redirect too, as to the sign-in provider.
    policy = POLICY if settings.OIDC_NAME else f"{POLICY}; form-action 'self'"

    def add_header(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        looser = request.path_info.startswith(("/admin/", "/api/docs/"))
        response["Content-Security-Policy"] = policy + LOOSER * looser
        return response

    return add_header

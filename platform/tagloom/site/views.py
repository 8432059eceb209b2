import secrets

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from tagloom.jobs.services import live_workers


def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except (DatabaseError, InterfaceError):
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


def readiness(request: HttpRequest) -> HttpResponse:
    response = health(request)
    if response.status_code == 200 and not live_workers():
        return JsonResponse({"status": "no worker is running"}, status=503)
    return response


def metrics(request: HttpRequest) -> HttpResponse:
    given, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
    if not (token and secrets.compare_digest(given.encode(), f"Bearer {token}".encode())):
        return JsonResponse({"detail": "This needs the TAGLOOM_METRICS_TOKEN."}, status=401)
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    return HttpResponse(generate_latest(), content_type=CONTENT_TYPE_LATEST)


@csrf_exempt
def unknown_call(request: HttpRequest) -> JsonResponse:
    detail = "There is no such call. Addresses start with /api/v1/ and end with a slash."
    return JsonResponse({"detail": detail}, status=404)

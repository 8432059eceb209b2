from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt


def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


@csrf_exempt
def unknown_call(request: HttpRequest) -> JsonResponse:
    detail = "There is no such call. Addresses start with /api/v1/ and end with a slash."
    return JsonResponse({"detail": detail}, status=404)

from django.urls import path
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.jobs.models import Job
from tagloom.projects import policy
from tagloom.projects.models import Role
from tagloom.users.authentication import signed_in

fetch_job = policy.Fetcher(Job.objects.all())


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ("id", "kind", "state", "step", "progress", "error")


@api_view(["GET"])
def show_job(request: Request, job_id: int) -> Response:
    job, _ = fetch_job(signed_in(request), job_id, Role.MANAGER)
    return Response(JobSerializer(job).data)


urlpatterns = [path("jobs/<int:job_id>/", show_job)]

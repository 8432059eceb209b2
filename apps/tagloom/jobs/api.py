from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tagloom.core.schema import documented
from tagloom.jobs import services
from tagloom.jobs.models import Job
from tagloom.projects import policy
from tagloom.projects.apiview import ProjectApi
from tagloom.projects.models import Role
from tagloom.users.apiview import Api

fetch_job = policy.Fetcher(Job.objects.all())


class JobState(serializers.ModelSerializer[Job]):
    result = serializers.JSONField(read_only=True, allow_null=True)

    class Meta:
        model = Job
        fields = read_only_fields = ("id", "kind", "state", "step", "progress", "error", "result")


def job_response(job: Job) -> Response:
    return Response(JobState(services.reread(job)).data, status=202)


class Jobs(ProjectApi):
    @documented("list_jobs", reply=JobState(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return self.page(self.project.jobs.all(), JobState)


class JobApi(Api):
    job: Job

    def admit(self, writing: bool) -> None:
        self.job, _ = fetch_job(self.user, self.kwargs["job_id"], Role.MANAGER)


class OneJob(JobApi):
    @documented("show_job", reply=JobState)
    def get(self, request: Request, job_id: int) -> Response:
        return Response(JobState(self.job).data)


class Cancel(JobApi):
    @documented("cancel_job", reply=JobState, status=202)
    def post(self, request: Request, job_id: int) -> Response:
        services.cancel(self.job, self.user)
        return job_response(self.job)


class Retry(JobApi):
    @documented("retry_job", reply=JobState, status=202)
    def post(self, request: Request, job_id: int) -> Response:
        services.retry(self.job, self.user)
        return job_response(self.job)


urlpatterns = [
    path("projects/<slug:slug>/jobs/", Jobs.as_view()),
    path("jobs/<int:job_id>/", OneJob.as_view()),
    path("jobs/<int:job_id>/cancel/", Cancel.as_view()),
    path("jobs/<int:job_id>/retry/", Retry.as_view()),
]

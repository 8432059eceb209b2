"""Prometheus metrics. Requests and sockets are this process's; the rest is the installation's."""

import time
from collections.abc import Iterator

from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import REGISTRY, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from tagloom.jobs import services
from tagloom.jobs.models import Job, State
from tagloom.projects.models import Revision
from tagloom.site.middleware import Handler
from tagloom.workspace.watcher import Watcher

REQUESTS = Histogram("tagloom_request_seconds", "Time to answer.", ["route", "status"])


def time_requests(get_response: Handler) -> Handler:
    def timed(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        route = request.resolver_match.route if request.resolver_match else "other"
        REQUESTS.labels(route, response.status_code).observe(time.perf_counter() - started)
        return response

    return timed


class Installation:
    def describe(self) -> list[Metric]:
        return []  # or registering would query the database

    def collect(self) -> Iterator[Metric]:
        sockets = sum(len(watcher.listeners) for watcher in list(Watcher.running.values()))
        yield GaugeMetricFamily("tagloom_sockets", "Open workspaces.", sockets)
        yield GaugeMetricFamily("tagloom_workers", "Live workers.", services.live_workers())
        counts = dict(Job.objects.values_list("state").annotate(Count("pk")))
        jobs = GaugeMetricFamily("tagloom_jobs", "Jobs on record.", labels=["state"])
        for state in State.values:
            jobs.add_metric([state], counts.get(state, 0))
        yield jobs
        oldest = services.ready().aggregate(at=Min("not_before"))["at"]
        waited = (timezone.now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily("tagloom_job_wait_seconds", "Of the oldest ready job.", waited)
        submissions = CounterMetricFamily("tagloom_submissions", "By people.", labels=["project"])
        for slug, count in Revision.objects.values_list("project__slug", "submissions"):
            submissions.add_metric([slug], count)
        yield submissions


REGISTRY.register(Installation())

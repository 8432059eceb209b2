from django.utils import timezone

from tagloom.jobs.models import Job, State
from tagloom.jobs.runner import run_pending


def run_jobs():
    """Be the worker, and do not wait for jobs that are resting."""
    while Job.objects.filter(state=State.QUEUED).update(not_before=timezone.now()):
        run_pending()


def train(api, project):
    job = api.post(f"projects/{project.slug}/train/")
    run_jobs()
    return api.get(f"jobs/{job['id']}/")

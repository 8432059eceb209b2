from django.http import HttpRequest, HttpResponse

from tagloom.console.pages.base import for_manager, page, paged
from tagloom.projects.models import Project

PAGE_SIZE = 30


@for_manager
def activity(request: HttpRequest, project: Project) -> HttpResponse:
    """There is a line in the log for every change, so its pages are enough for both."""
    log = paged(request, project.log.select_related("user", "about").order_by("-pk"), PAGE_SIZE)
    changes = project.changes.select_related("user", "tag", "into", "job").order_by("-pk")
    shown = list(changes[PAGE_SIZE * (log.number - 1) :][:PAGE_SIZE])
    busy = any(change.job and change.job.is_active for change in shown)
    return page(
        request, "activity", "Activity", project=project, shown=log, changes=shown, busy=busy
    )

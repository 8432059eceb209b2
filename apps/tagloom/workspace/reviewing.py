"""The review queue as the page and the API both serve it."""

from dataclasses import dataclass

from tagloom.projects.models import Project
from tagloom.quality import review
from tagloom.quality.review import Case, Queue
from tagloom.suggestions.suspicions import refresh_suspicions

PAGE = 20


@dataclass
class ReviewPage:
    cases: list[Case]
    waiting: dict[str, int]  # in each queue
    searching: bool  # the model is still looking for doubtful labels


def review_page(project: Project, queue: str, start: int) -> ReviewPage:
    searching = queue in (Queue.WRONG, Queue.MISSING) and refresh_suspicions(project.revision)
    counts = {each: review.waiting(project.pk, each).count() for each in Queue.values}
    return ReviewPage(review.cases(project.pk, queue, start, PAGE), counts, bool(searching))

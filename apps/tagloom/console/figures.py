"""Add up a project's work for the dashboard."""

from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, F, Max, Min, QuerySet, Sum
from django.utils import timezone

from tagloom.annotations.models import Answer, Purpose, ResultingTag, Submission
from tagloom.annotations.rules import rules_at
from tagloom.curation.synonyms import likely_synonyms
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import current_vocabulary
from tagloom.quality.people import everyone, people

STEPS = 24  # points in a chart over time
RECENT_SUBMISSIONS = 5000
RECENT_TIME = timedelta(days=7)
TOP_TAGS, NEAR_THRESHOLD = 20, 12

Figures = dict[str, Any]


def add_up(project: Project) -> Figures:
    work = Submission.objects.filter(project=project, imported=False)
    return {
        "over_time": _over_time(work),
        "expected_finish": _expected_finish(project, work),
        "sources": _sources(work),
        "people": {pk: asdict(p) for pk, p in people(project, everyone(project)).items()},
        "synonyms": likely_synonyms(project),
    } | _tags(project)


def _over_time(work: QuerySet[Submission]) -> list[Figures]:
    """In equal steps of ids, which both databases can group quickly, each dated by its last."""
    ends = work.aggregate(first=Min("pk"), last=Max("pk"))
    if ends["first"] is None:
        return []
    width = (ends["last"] - ends["first"]) // STEPS + 1
    steps = work.values(step=(F("pk") - ends["first"]) / width).annotate(
        submissions=Count("pk"), active_ms=Sum("active_ms"), at=Max("created_at")
    )
    answers = Answer.objects.filter(submission__in=work.filter(active_ms__gt=0))
    counted = answers.values_list((F("submission") - ends["first"]) / width, "value")
    counts = {(step, value): count for step, value, count in counted.annotate(Count("pk"))}
    rows = []
    for each in steps.order_by("step"):
        given = {
            "yes": counts.get((each["step"], True), 0),
            "no": counts.get((each["step"], False), 0),
        }
        rows.append({name: each[name] for name in ("at", "submissions", "active_ms")} | given)
    return rows


def _expected_finish(project: Project, work: QuerySet[Submission]) -> datetime | None:
    """At the pace of the last week, nights and all. Adaptive overlap is taken at its least."""
    now, rules = timezone.now(), rules_at(Revision.read(project.pk))
    recent = work.filter(purpose=Purpose.WORK, surplus=False, created_at__gt=now - RECENT_TIME)
    pace = recent.aggregate(count=Count("pk"), since=Min("created_at"))
    waiting = project.images.filter(finished=False).values_list("submitted").annotate(Count("pk"))
    places = sum(rules.room(False, submitted) * images for submitted, images in waiting)
    if pace["count"] < 10 or not places:
        return None
    days = (now - pace["since"]) / timedelta(days=1) * places / pace["count"]
    return now + timedelta(days=min(days, 36_500))


def _sources(work: QuerySet[Submission]) -> list[Figures]:
    """How often a tag that each source put before someone was given a yes."""
    shown = dict(work.order_by("-pk").values_list("pk", "shown")[:RECENT_SUBMISSIONS])
    offered = Counter(source for sources in shown.values() for source in sources.values())
    answers = Answer.objects.filter(
        submission__in=work.filter(pk__gte=min(shown, default=0)), value=True
    )
    accepted: defaultdict[str, int] = defaultdict(int)
    for submission_id, tag_id in answers.values_list("submission", "tag"):
        accepted[shown.get(submission_id, {}).get(str(tag_id), "unshown")] += 1
    return [
        {"source": source, "shown": offered.get(source), "accepted": accepted[source]}
        for source in sorted({*offered, *accepted}, key=lambda each: -accepted[each])
    ]


def _tags(project: Project) -> Figures:
    present = ResultingTag.objects.filter(tag__in=project.tags.all(), present=True)
    uses = Counter(dict(present.values_list("tag").annotate(count=Count("*"))))
    vocabulary, threshold = current_vocabulary(project.pk), project.rbm_threshold
    ranked = [(vocabulary.names_by_id[tag_id], count) for tag_id, count in uses.most_common()]
    return {
        "tags_in_use": int(vocabulary.in_use.sum()),
        "tags_given": len(ranked),
        "tags_in_rbm": sum(count >= threshold for _, count in ranked),
        "top_tags": ranked[:TOP_TAGS],
        "near_threshold": [each for each in ranked if each[1] < threshold][:NEAR_THRESHOLD],
    }

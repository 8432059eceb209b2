"""Keep what people are owed for, when their submissions go."""

from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum

from tagloom.annotations.models import Credit, Purpose, Submission

TOTALS = {
    "submitted": Count("pk"),
    "surplus": Count("pk", filter=Q(surplus=True, purpose__in=[Purpose.WORK, Purpose.BARRED])),
    "active_ms": Sum("active_ms"),
}


def keep_credit(project_id: int, submissions: QuerySet[Submission]) -> None:
    """Call this under the project's lock, before they are purged or handed in anew."""
    totals: Any = submissions.exclude(user=None).values("user").annotate(**TOTALS)
    for row in totals:
        credit, _ = Credit.objects.get_or_create(project_id=project_id, user_id=row["user"])
        Credit.objects.filter(pk=credit.pk).update(**{name: F(name) + row[name] for name in TOTALS})

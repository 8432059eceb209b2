"""`prepared` reaches into Django's compiler, so it is held to the plain queryset's results."""

import pytest

from tagloom.core.sql import prepared
from tagloom.galleries.models import Image


def instances(project_id, path, *, descending):
    images = Image.objects.filter(project=project_id, path__gte=path, finished=False)
    return images.select_related("project").order_by("-path" if descending else "path")[:3]


def tuples(project_id, path, *, descending):
    return instances(project_id, path, descending=descending).values_list(
        "path", "project__created_at"
    )


@pytest.mark.parametrize("build", [instances, tuples])
def test_a_prepared_query_gives_what_its_queryset_gives(project, build):
    run = prepared(build)
    for path, descending in [("g/2", False), ("g/6", False), ("g/2", True), ("'; --%s", True)]:
        expected = list(build(project.pk, path, descending=descending))
        assert run(project.pk, path, descending=descending) == expected != []
    assert run(2**70, "", descending=False) == []


def test_related_rows_come_with_it(project, django_assert_num_queries):
    with django_assert_num_queries(1):
        [image, *_] = prepared(instances)(project.pk, "", descending=False)
        assert image.project.created_at == project.created_at

"""`prepared` reaches into Django's compiler, so it is held to the plain queryset's results."""

import pytest

from tagloom.core.sql import MOST_PREPARED_IDS, prepared
from tagloom.galleries.models import Image


def instances(project_id, path, *, descending):
    images = Image.objects.filter(project=project_id, path__gte=path, finished=False)
    return images.select_related("project").order_by("-path" if descending else "path")[:3]


def tuples(project_id, path, *, descending):
    return instances(project_id, path, descending=descending).values_list(
        "path", "project__created_at"
    )


def named(project_id, path, *, descending):
    images = instances(project_id, path, descending=descending)
    return images.values_list("pk", "finished", named=True)


def distinct(project_id, path, *, descending):
    images = Image.objects.filter(project=project_id, path__gte=path)
    return images.order_by("-path" if descending else "path").values_list("finished").distinct()


@pytest.mark.parametrize("build", [instances, tuples, named, distinct])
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


@pytest.mark.parametrize("extra", [0, 1, MOST_PREPARED_IDS])
def test_ids_may_be_few_many_or_none(project, extra):
    @prepared
    def among(image_ids, project_id):
        images = Image.objects.filter(pk__in=image_ids, project=project_id)
        return images.order_by("pk").values_list("pk", flat=True)

    ids = list(project.images.order_by("pk").values_list("pk", flat=True))
    for chosen in (ids[:1], ids[1:4], []):
        assert among({*chosen, *range(-extra, 0)}, project.pk) == chosen

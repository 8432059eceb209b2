"""Which rows belong to a project. Whatever moves, anonymises or purges one goes by this."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import ForeignKey, Model, QuerySet

from tagloom.projects.models import Project


def links(model: type[Model]) -> list["ForeignKey[Any]"]:
    return [field for field in model._meta.concrete_fields if isinstance(field, ForeignKey)]


@cache
def owned_models() -> dict[type[Model], str]:
    """Each model's lookup of its project. A model comes after those that it refers to."""
    needs = {
        model: [link.related_model for link in links(model) if link.related_model is not model]
        for model in apps.get_models(include_auto_created=True)
    }
    paths: dict[Any, str] = {Project: "pk"}
    for model in TopologicalSorter(needs).static_order():
        ways = [
            f"{link.name}__{paths[link.related_model]}"
            for link in links(model)
            if link.related_model in paths and not link.null
        ]
        if ways:
            paths[model] = min(ways, key=lambda way: way.count("__"))
    return paths


def rows_of(model: type[Model], project_id: int) -> QuerySet[Any]:
    """Also those in the bin."""
    return model._base_manager.filter(**{owned_models()[model]: project_id})

"""What the manager's pages have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from tagloom.core.errors import explain
from tagloom.projects import policy
from tagloom.projects.models import Role
from tagloom.users.authentication import signed_in

View = Callable[..., HttpResponseBase]


def for_manager(view: View) -> View:
    """Give the view the project that its address names, if the user manages that."""

    @wraps(view)
    def checked(request: HttpRequest, slug: str, **parts: Any) -> HttpResponseBase:
        project, _ = policy.fetch_project(signed_in(request), slug, Role.MANAGER)
        return view(request, project, **parts)

    return checked


def page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    from tagloom.console.admin import site  # it imports every page

    context |= site.each_context(request) | {"title": title, "content_title": title}
    return render(request, f"console/{template}.html", context)


def paged(request: HttpRequest, rows: Any, size: int = 50) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def typed(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()


@contextmanager
def telling(request: HttpRequest, success: str) -> Iterator[None]:
    """For a button: say that its service has worked, or why not."""
    try:
        yield
    except ValidationError as error:
        messages.error(request, explain(error))
    else:
        messages.success(request, success)

import click

from tagloom.projects.models import Project

LISTED = 20


def find_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    if Project.with_deleted.filter(slug=slug):
        raise click.ClickException(f"The project “{slug}” is in the bin. Restore it in the admin.")
    slugs = list(Project.objects.order_by("slug").values_list("slug", flat=True))
    known = ", ".join(slugs[:LISTED]) or "none yet"
    if len(slugs) > LISTED:
        known += f" and {len(slugs) - LISTED:,} more"
    raise click.ClickException(f"There is no project “{slug}”. The projects are: {known}.")

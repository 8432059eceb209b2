import click

from tagloom.projects.models import Project


def find_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    if Project.with_deleted.filter(slug=slug):
        raise click.ClickException(f"The project “{slug}” is in the bin. Restore it in the admin.")
    known = ", ".join(Project.objects.values_list("slug", flat=True)[:20]) or "none yet"
    raise click.ClickException(f"There is no project “{slug}”. The projects are: {known}.")

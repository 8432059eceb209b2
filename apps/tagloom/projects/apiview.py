from tagloom.projects import policy
from tagloom.projects.models import Project, Role
from tagloom.users.apiview import Api


class ProjectApi(Api):
    """A call under `projects/SLUG/`. It is for managers unless it says otherwise."""

    readers = writers = Role.MANAGER

    project: Project
    role: Role

    def admit(self, writing: bool) -> None:
        needed = self.writers if writing else self.readers
        self.project, self.role = policy.fetch_project(self.user, self.kwargs["slug"], needed)

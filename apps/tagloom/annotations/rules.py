"""A cached snapshot of a project's settings, and of whose votes count for how much."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tagloom.annotations.models import Restriction, Standing, Weighing
from tagloom.core.caches import RevisionCache
from tagloom.engine.consensus import DEFAULT_WEIGHTS, FEWEST_OPINIONS, Prior
from tagloom.projects.models import Project, Revision


@dataclass(frozen=True)
class Rules:
    project: Project
    restricted: Mapping[int, str]  # the standing of each user id that is not active
    prior: Prior = field(default_factory=Prior)
    newcomer: Sequence[float] = tuple(DEFAULT_WEIGHTS.tolist())
    voters: Mapping[str, Sequence[float]] = field(default_factory=dict)
    weighed_at: int = 0

    @classmethod
    def read(cls, project_id: int) -> "Rules":
        project = Project.with_deleted.get(pk=project_id)
        others = Restriction.objects.filter(project=project).exclude(standing=Standing.ACTIVE)
        restricted = dict(others.values_list("user", "standing"))
        if found := Weighing.objects.filter(project=project).first():
            weights = Prior(*found.prior), found.newcomer, found.voters
            return cls(project, restricted, *weights, found.submissions)
        return cls(project, restricted)

    def weights(self, user_id: int | None) -> Sequence[float]:
        """By `engine.consensus.Vote`."""
        return self.voters.get(str(user_id), self.newcomer)

    def is_excluded(self, user_id: int | None) -> bool:
        return self.restricted.get(user_id or 0) == Standing.EXCLUDED

    @property
    def first_places(self) -> int:
        """How many people may work on a new image at once."""
        overlap = self.project.overlap
        return min(overlap, FEWEST_OPINIONS) if self.project.adaptive else overlap

    def room(self, finished: bool, submitted: int) -> int:
        """The places of an image that are left, leased or not."""
        return 0 if finished else max(self.first_places - submitted, 1)


_rules = RevisionCache[Rules](size=64)


def rules_at(revision: Revision) -> Rules:
    return _rules.get(revision.pk, revision.rules, lambda _: Rules.read(revision.pk))

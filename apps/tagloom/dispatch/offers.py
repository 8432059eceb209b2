"""What help one person gets with one image. Audits and studies withhold some of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from tagloom.annotations.models import ResultingTag
from tagloom.core.sql import prepared
from tagloom.galleries.models import Duty, Image
from tagloom.projects.models import SuggestionMethod
from tagloom.projects.tag_rules import TagValues
from tagloom.projects.vocabulary import vocabulary_at
from tagloom.studies.models import SWEEP
from tagloom.studies.services import current_block
from tagloom.suggestions import preannotations, services
from tagloom.suggestions.fused_live import prior_for, sees_picture
from tagloom.suggestions.preannotations import Guess
from tagloom.suggestions.services import Suggestion
from tagloom.users.models import User


@prepared
def _disputed(image_id: int) -> QuerySet[ResultingTag, int]:
    return ResultingTag.objects.filter(image=image_id, disputed=True).values_list("tag", flat=True)


@dataclass
class Offer:
    image: Image
    user: User

    @property
    def is_blind(self) -> bool:
        return self.image.duty == Duty.AUDIT

    @cached_property
    def imposed_method(self) -> str | None:
        if self.is_blind:
            return SuggestionMethod.NONE
        block = current_block(self.image.project.revision, self.user)
        if block is None:
            return None
        return SuggestionMethod.NONE if block.method == SWEEP else block.method

    def suggestions(
        self, answers: TagValues, count: int, method: str | None = None, *, settled: bool = False
    ) -> list[Suggestion]:
        image = self.image
        if method and self.imposed_method and not self.is_blind:
            raise PermissionDenied("You cannot choose the method during a study.")
        disputed = _disputed(image.pk) if image.submitted > 1 and not image.finished else []
        method = self.imposed_method or method
        found = services.suggest(image, answers, count, method, disputed=disputed, settled=settled)
        # A reason would tell a participant which method this is.
        return [each._replace(reason="") for each in found] if self.imposed_method else found

    def guesses(self, answers: TagValues, count: int, method: str | None = None) -> list[Guess]:
        if self.imposed_method:
            return []
        return preannotations.guesses(self.image, answers, count, method)

    def odds(self, shown: Iterable[str]) -> dict[int, float]:
        """The model's log odds by tag id, for a vote's prior. Call this before any write."""
        project = self.image.project
        if project.overlap == 1 or project.suggestion_method != SuggestionMethod.FUSED:
            return {}
        vocabulary = vocabulary_at(project.revision)
        if not (columns := [vocabulary.column_of(name) for name in shown if name in vocabulary]):
            return {}
        logits = prior_for(self.image, vocabulary, settled=True).logits
        return {vocabulary.ids[column]: round(float(logits[column]), 1) for column in columns}

    def likely_tags(self, count: int) -> list[str]:
        return services.likely_tags(self.image, count, self.imposed_method)

    def awaits_picture(self) -> bool:
        """Whether the suggestions will be better once the image model has seen the picture."""
        fused = self.image.project.suggestion_method == SuggestionMethod.FUSED
        return fused and not self.imposed_method and not sees_picture(self.image)

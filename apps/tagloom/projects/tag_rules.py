"""What tags mean for each other: merged into, implied by, exclusive of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

# Yes or no, by tag id.
TagValues = dict[int, bool]


@dataclass(frozen=True)
class Group:
    name: str
    exclusive: bool
    required: bool
    tag_ids: frozenset[int]


@dataclass(frozen=True)
class TagRules:
    # The tag that stands for each merged one; None for a retired one.
    replaced: Mapping[int, int | None] = field(default_factory=dict)
    parents: Mapping[int, int] = field(default_factory=dict)
    groups: tuple[Group, ...] = ()

    def standing_for(self, tag_id: int) -> int | None:
        return self.replaced.get(tag_id, tag_id)

    def merged_into(self, tag_id: int) -> list[int]:
        return [merged for merged, target in self.replaced.items() if target == tag_id]

    def ancestors(self, tag_id: int) -> Iterator[int]:
        seen = {tag_id}
        while (tag_id := self.parents.get(tag_id, 0)) and tag_id not in seen:
            seen.add(tag_id)
            yield tag_id

    def rivals(self, tag_id: int) -> frozenset[int]:
        """The tags that cannot be on the same image."""
        return self._rivals.get(tag_id, frozenset()) - {tag_id}

    def merged(self, values: TagValues) -> TagValues:
        """Answers in terms of today's tags. Where merged tags' answers differ, yes wins."""
        if not self.replaced:
            return values
        merged: TagValues = {}
        for tag_id, value in values.items():
            if target := self.standing_for(tag_id):
                merged[target] = merged.get(target, False) or value
        return merged

    def implied(self, values: TagValues) -> TagValues:
        """A yes is also one for the tag's ancestors, whatever was said of them."""
        if not self.parents:
            return values
        return values | {up: True for tag in values if values[tag] for up in self.ancestors(tag)}

    def reinterpreted_by(self, other: "TagRules") -> set[int]:
        """An image with no answer or decision on these tags has the same results by both rules."""
        changed = {tag for tag, _ in self.parents.items() ^ other.parents.items()}
        changed.update(
            tag for pair in self.replaced.items() ^ other.replaced.items() for tag in pair if tag
        )
        changed.update(*set(self._rivals.values()) ^ set(other._rivals.values()))
        return changed | self._leading_to(changed) | other._leading_to(changed)

    def _leading_to(self, tag_ids: set[int]) -> set[int]:
        return {
            tag
            for tag in (*self.replaced, *self.parents)
            if (target := self.standing_for(tag)) and tag_ids & {target, *self.ancestors(target)}
        }

    @cached_property
    def _rivals(self) -> dict[int, frozenset[int]]:
        return {tag: each.tag_ids for each in self.groups if each.exclusive for tag in each.tag_ids}

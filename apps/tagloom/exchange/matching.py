"""Match rows of labels to a project's images, and find those that contradict each other."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from django.core.exceptions import ValidationError

from tagloom.exchange.labels import LabelRow, Labels
from tagloom.galleries.sources import path_key, split_suffix
from tagloom.projects.vocabulary import Vocabulary, name_key


def _relaxed(path: str) -> str:
    return path.replace("\\", "/").strip().removeprefix("./").casefold()


class PathFinder:
    def __init__(self, keys: Iterable[str]) -> None:
        self.keys = dict.fromkeys(keys)

    def find(self, path: str, *, loose: bool = False) -> list[str]:
        """Exactly, or else as Windows would: in any case, with either slash.

        If `loose`, one path may also be the end of the other, and then the suffix may differ.
        """
        if (key := path_key(path)) in self.keys:
            return [key]
        relaxed = _relaxed(key)
        if relaxed in self._alike or not loose:
            return self._alike.get(relaxed, [])
        names = relaxed.split("/")
        ends = ["/".join(names[start:]) for start in range(1, len(names))]
        if found := next((self._alike[end] for end in ends if end in self._alike), None):
            return found
        stem, suffix = split_suffix(relaxed)
        same = self._by_name.get(stem.rpartition("/")[2], [])
        inside = [
            each for each in same if f"/{split_suffix(_relaxed(each))[0]}".endswith(f"/{stem}")
        ]
        # A bare id may stand for any kind of file. A path that ends otherwise is another file.
        return [each for each in inside if split_suffix(each)[1] == suffix] or inside * (
            suffix == ".jpg"
        )

    @cached_property
    def _alike(self) -> dict[str, list[str]]:
        alike = defaultdict(list)
        for key in self.keys:
            alike[_relaxed(key)].append(key)
        return dict(alike)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        named = defaultdict(list)
        for key in self.keys:
            named[split_suffix(_relaxed(key))[0].rpartition("/")[2]].append(key)
        return dict(named)


def match(labels: Labels, finder: PathFinder, vocabulary: Vocabulary) -> list[tuple[str, LabelRow]]:
    """Each usable row with its image's key. What refuses the labels goes to `labels.errors`."""
    matched = []
    earlier: defaultdict[tuple[str, str, bool], list[LabelRow]] = defaultdict(list)
    for row in labels.rows:
        keys = finder.find(row.file, loose=row.loose)
        if len(keys) != 1:
            how_many = "several images that could be" if keys else "no image"
            labels.notes.append(f"{row.place}: the project has {how_many} “{row.file}”.")
            continue
        others = earlier[keys[0], row.annotator, row.finishes]
        if rival := next((each for each in others if _contradict(each, row)), None):
            labels.errors.append(
                f"{rival.place} and {row.place} give different tags for {row.file}. Use one row "
                "for each file, with tags joined by “|”."
            )
        elif not (row.finishes and others):
            matched.append((keys[0], row))
            others.append(row)
        if row.negative or vocabulary.rules.groups:
            with labels.at(row.place):
                check_against(vocabulary, row)
    if labels.rows and not matched:
        example = next(iter(finder.keys), None)
        labels.errors.append(
            f"No row names an image of the project. The first is for “{labels.rows[0].file}”"
            + (f", but the images have paths such as “{example}”." if example else ".")
        )
    _raise_doubts(labels, vocabulary)
    return matched


def _contradict(one: LabelRow, other: LabelRow) -> bool:
    """A row that finishes an image has all its tags. Others add up, unless yes meets no."""
    (yeses, noes), (other_yeses, other_noes) = _meaning(one), _meaning(other)
    if one.finishes:
        return (yeses, noes) != (other_yeses, other_noes)
    return bool(yeses & other_noes or noes & other_yeses)


def _meaning(row: LabelRow) -> tuple[set[str], set[str]]:
    return set(map(name_key, row.positive)), set(map(name_key, row.negative))


def check_against(vocabulary: Vocabulary, row: LabelRow) -> None:
    yeses = {vocabulary.id_of(name): True for name in row.positive if name in vocabulary}
    for name in row.negative:
        if name in vocabulary and vocabulary.id_of(name) in yeses:  # by an alias
            raise ValidationError(f"“{name}” is both positive and negative.")
    vocabulary.check_groups(yeses, complete=row.finishes)


def _raise_doubts(labels: Labels, vocabulary: Vocabulary) -> None:
    listed = set(map(name_key, labels.names))
    for name, question in labels.doubts.items():
        if name not in vocabulary and name_key(name) not in listed:
            labels.errors.append(f"{question} If it is one, add it to the project's tags first.")
            return

"""Match rows of labels to a project's images, and find those that contradict each other."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from django.core.exceptions import ValidationError

from tagloom.exchange.labels import LabelRow, Labels
from tagloom.galleries.reports import ImageReport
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


def match(
    labels: Labels, finder: PathFinder, vocabulary: Vocabulary, report: ImageReport
) -> list[tuple[str, LabelRow]]:
    """Each usable row with its image's key. What refuses the labels goes to `labels.errors`."""
    matched = []
    first_of: dict[tuple[str, str], LabelRow] = {}
    for row in labels.rows:
        keys = finder.find(row.file, loose=row.loose)
        if len(keys) != 1:
            how_many = "several images that could be" if keys else "no image"
            report.complain(f"{row.place}: the project has {how_many} “{row.file}”.")
            continue
        first = row
        if row.finishes:
            first = first_of.setdefault((keys[0], row.annotator), row)
        if first is row:
            matched.append((keys[0], row))
        elif _meaning(first) != _meaning(row):
            labels.errors.append(
                f"{first.place} and {row.place} give different tags for {row.file}. Use one row "
                "for each file, with tags joined by “|”."
            )
        with labels.at(row.place):
            _check_against(vocabulary, row)
    if labels.rows and not matched:
        example = next(iter(finder.keys), None)
        labels.errors.append(
            f"No row names an image of the project. The first is for “{labels.rows[0].file}”"
            + (f", but the images have paths such as “{example}”." if example else ".")
        )
    _refuse_other_joiners(labels, vocabulary)
    return matched


def _meaning(row: LabelRow) -> tuple[set[str], set[str]]:
    return set(map(name_key, row.positive)), set(map(name_key, row.negative))


def _check_against(vocabulary: Vocabulary, row: LabelRow) -> None:
    if not (row.negative or vocabulary.rules.groups):
        return
    yeses = {vocabulary.id_of(name): True for name in row.positive if name in vocabulary}
    for name in row.negative:
        if name in vocabulary and vocabulary.id_of(name) in yeses:  # by an alias
            raise ValidationError(f"“{name}” is both positive and negative.")
    vocabulary.check_groups(yeses, complete=row.finishes)


def _refuse_other_joiners(labels: Labels, vocabulary: Vocabulary) -> None:
    """A table that never uses “|” may well have meant “cat, dog” as two tags."""
    typed = [row for row in labels.rows if row.doubtful]
    if any(len(row.positive) > 1 for row in typed):
        return
    listed = set(map(name_key, labels.names))
    for row in typed:
        for name in row.positive:
            if {",", ";"} & set(name) and name not in vocabulary and name_key(name) not in listed:
                labels.errors.append(
                    f"{row.place}: is “{name}” one tag or several? Join several with “|”. If it is "
                    "one, add it to the project's tags first."
                )
                return

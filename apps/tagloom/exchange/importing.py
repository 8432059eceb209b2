"""Bring pictures, tag names and labels into a project. Repeating an import changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction

from tagloom.annotations.serializers import tag_values
from tagloom.annotations.submissions import Work
from tagloom.dispatch.services import submit
from tagloom.dispatch.sweeps import import_partial
from tagloom.exchange.label_files import LabelRow
from tagloom.galleries.services import ImageReport, arrange
from tagloom.galleries.sources import Source, folder_sources, path_key
from tagloom.projects.models import Project, Revision
from tagloom.projects.vocabulary import name_key, with_tags

CHUNK = 2000  # images; bounds the parameters of a statement


@dataclass
class Report(ImageReport):
    labelled: int = 0

    def summary(self) -> str:
        parts = [f"{self.added:,} added"]
        if self.known:
            parts.append(f"{self.known:,} already there")
        if self.labelled:
            parts.append(f"{self.labelled:,} labelled")
        return f"Images: {', '.join(parts)}."


def scan(folder: Path, report: Report) -> list[Source]:
    def unreadable(error: OSError) -> None:
        report.refuse(error.filename, f"it cannot be read ({error.strerror})")

    return folder_sources(folder, unreadable)


def finish_import(
    project: Project, tags: Sequence[str], labels: Sequence[LabelRow], report: Report
) -> None:
    """After `add_images`: order the galleries, then add the tags and labels, all or none."""
    for gallery in project.galleries.all():
        arrange(gallery)
    matched = _match(project, labels, report)
    _refuse_other_joiners(project, tags, labels)
    names = [*tags, *(name for row in matched.values() for name in row.positive + row.negative)]
    image_ids = list(matched)
    with transaction.atomic():
        vocabulary = with_tags(Revision.lock(project.pk), names)
        answers = {
            each: tag_values(vocabulary, row.positive, row.negative)
            for each, row in matched.items()
        }
        for start in range(0, len(answers), CHUNK):
            chunk = image_ids[start : start + CHUNK]
            import_partial(
                project.pk, {each: answers[each] for each in chunk if not matched[each].finishes}
            )
            works = [Work(each, answers[each]) for each in chunk if matched[each].finishes]
            for submission in submit(project.pk, None, works):
                report.labelled += not submission.surplus
                if submission.surplus:
                    row = matched[submission.image_id]
                    report.problems.append(
                        f"Line {row.line}: someone has already finished {row.file}. Their tags "
                        "stand, and the row is kept as surplus."
                    )


def _match(project: Project, rows: Sequence[LabelRow], report: Report) -> dict[int, LabelRow]:
    if not rows:
        return {}
    find = path_finder(project)
    matched: dict[int, LabelRow] = {}
    for row in rows:
        image_ids = find(row.file)
        if len(image_ids) != 1:
            how_many = "several images that could be" if image_ids else "no image"
            report.problems.append(f"Line {row.line}: the project has {how_many} “{row.file}”.")
        elif _meaning(first := matched.setdefault(image_ids[0], row)) != _meaning(row):
            raise ValidationError(
                f"Lines {first.line} and {row.line} give different tags for {row.file}, so no "
                "labels were imported. Use one row for each file, with tags joined by “|”."
            )
    if not matched:
        example = project.images.first()
        raise ValidationError(
            f"No row names an image of the project. The first is for “{rows[0].file}”"
            + (f", but the images have paths such as “{example.path}”." if example else ".")
        )
    return matched


def _refuse_other_joiners(project: Project, tags: Sequence[str], rows: Sequence[LabelRow]) -> None:
    """A file that never uses “|” may well have meant “cat, dog” as two tags."""
    if any(row.exported or len(row.positive) > 1 for row in rows):
        return
    known = {*project.tags.values_list("key", flat=True), *map(name_key, tags)}
    for row in rows:
        for name in row.positive:
            if {",", ";"} & set(name) and name_key(name) not in known:
                raise ValidationError(
                    f"Line {row.line}: is “{name}” one tag or several? Join several with “|”. "
                    "If it is one, add it to the project's tags first."
                )


def _meaning(row: LabelRow) -> tuple[set[str], set[str]]:
    return set(map(name_key, row.positive)), set(map(name_key, row.negative))


def path_finder(project: Project) -> Callable[[str], list[int]]:
    """Look a path up exactly, or else as Windows would: in any case, with either slash."""

    def loose(path: str) -> str:
        return path.replace("\\", "/").strip().removeprefix("./").casefold()

    exact = dict(project.images.values_list("key", "pk"))
    alike = defaultdict(list)
    for key, image_id in exact.items():
        alike[loose(key)].append(image_id)

    def find(path: str) -> list[int]:
        key = path_key(path)
        return [exact[key]] if key in exact else alike.get(loose(key), [])

    return find

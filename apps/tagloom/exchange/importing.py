"""The one importer: pictures, videos, tags and labels. Repeating an import changes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, partial

from django.core.exceptions import ValidationError

from tagloom.core.chunks import batched
from tagloom.core.text import storable
from tagloom.core.validation import require
from tagloom.engine.progress import between
from tagloom.exchange import reading
from tagloom.exchange.applying import commit_labels, names_in
from tagloom.exchange.containers import is_archive, unpacked
from tagloom.exchange.finding import read_among
from tagloom.exchange.formats.vocabulary import starter_vocabulary
from tagloom.exchange.labels import LabelRow, Labels
from tagloom.exchange.matching import PathFinder, check_against, match
from tagloom.galleries.reports import MAX_PROBLEMS, ImageReport
from tagloom.galleries.services import add_images, arrange
from tagloom.galleries.sources import Source
from tagloom.galleries.videos import add_video
from tagloom.jobs.kinds import Progress
from tagloom.jobs.runner import see_through
from tagloom.projects.models import Project
from tagloom.projects.vocabulary import Vocabulary, current_vocabulary, name_key

LISTED_TAGS, LISTED_ERRORS = 50, 1000


@dataclass(frozen=True)
class Options:
    preview: bool = False  # report what would happen, and change nothing
    partial: bool = False  # labels give starting tags, and leave their images open
    keywords: bool = True  # those inside the pictures give starting tags too
    starter_tags: bool = False
    every_seconds: float | None = None  # for videos; without it, one frame a shot


@dataclass
class Report(ImageReport):
    galleries: list[str] = field(default_factory=list)  # that got pictures before the import ran
    videos: int = 0  # in a preview, which does not cut them
    labelled: int = 0
    started: int = 0
    predicted: int = 0
    new_tags: int = 0
    some_new_tags: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # for which no labels were imported

    def include(self, earlier: "Report") -> None:
        """Of pictures that were added before."""
        self.added, self.known = self.added + earlier.added, self.known + earlier.known
        self.problems = (earlier.problems + self.problems)[:MAX_PROBLEMS]
        self.galleries = list({*self.galleries, *earlier.galleries})

    def summary(self) -> str:
        counts = {
            "videos to cut": self.videos,
            "already there": self.known,
            "labelled": self.labelled,
            "given starting tags": self.started,
            "given predictions": self.predicted,
        }
        parts = [f"{self.added:,} added", *(f"{n:,} {what}" for what, n in counts.items() if n)]
        return f"Images: {', '.join(parts)}."


@dataclass
class Inputs:
    """Any of them may be archives. Files named as labels come in groups, such as one folder's."""

    files: Sequence[Source] = ()
    labels: Sequence[Source] = ()
    label_folders: Sequence[Sequence[Source]] = ()
    tags: Sequence[Source] = ()


def read_named(inputs: Inputs, options: Options) -> Labels:
    """What can be read before any picture, so that a slip in it costs no time."""
    labels = Labels(names=starter_vocabulary() if options.starter_tags else [])
    for source in inputs.tags:
        reading.read_vocabulary(source, labels)
    labels.ahead = deepcopy(labels) if labels.names else None
    reading.read_label_files([each for each in inputs.labels if not is_archive(each.path)], labels)
    return labels


def run_import(
    project: Project | None,
    inputs: Inputs,
    labels: Labels,
    options: Options,
    progress: Progress,
    report: Report,
) -> None:
    """`labels` is what `read_named` gave. Only a preview can do without a project."""
    before = _vocabulary(project)
    with ExitStack() as stack:
        files = unpacked(list(inputs.files), stack, report)
        coming = [each.key for each in files if each.is_picture]
        if options.preview:
            _count_pictures(project, files, report)
        else:
            assert project
            if labels.ahead and files and not labels.errors:  # so that tagging can start
                see_through(commit_labels(project, labels.ahead, []), progress)
            _add_pictures(project, files, options, progress, report)
        progress.report("Reading the labels")

        @cache
        def image_ids() -> dict[str, int]:
            stored = dict(project.images.values_list("key", "pk")) if project else {}
            return (dict.fromkeys(coming, 0) if options.preview else {}) | stored

        archives = [[each] for each in inputs.labels if is_archive(each.path)]
        for group in (*archives, *inputs.label_folders):
            damage, read = ImageReport(), len(labels.rows)
            read_among(unpacked(list(group), stack, damage), image_ids, labels, named=True)
            (labels.errors if group in archives else labels.notes).extend(damage.problems)
            if len(labels.rows) == read and not labels.errors:
                labels.errors.append(
                    "There are no labels for the project's images in what was given."
                )
        if not (inputs.labels or inputs.label_folders):
            read_among(files, image_ids, labels, named=False)

    for row in labels.rows if options.partial else ():
        row.finishes = False
    rows = match(labels, PathFinder(image_ids()), _vocabulary(project)) if labels.rows else []
    if project and options.keywords and not (options.preview or labels.errors):
        rows += _keywords(project, set(coming), set(report.galleries), rows, labels)
    if project and not labels.errors:
        _drop_late_starts(project, rows, labels)
        _note_retired(_vocabulary(project), rows, labels)
    for note in labels.notes:
        report.complain(note)
    report.errors = list(map(storable, labels.errors[:LISTED_ERRORS]))
    if labels.errors:
        return
    _count_labels(labels, rows, before, report)
    if project and not options.preview and (rows or labels.names):
        progress.checkpoint()
        _apply(project, labels, [(image_ids()[key], row) for key, row in rows], progress, report)


def _vocabulary(project: Project | None) -> Vocabulary:
    return current_vocabulary(project.pk) if project else Vocabulary.read(0)


def _count_pictures(project: Project | None, files: Sequence[Source], report: Report) -> None:
    report.videos = sum(each.is_video for each in files)
    for keys in batched((each.key for each in files if each.is_picture), 1000):
        known = project.images.filter(key__in=keys).count() if project else 0
        report.known, report.added = report.known + known, report.added + len(keys) - known


def _add_pictures(
    project: Project, files: Sequence[Source], options: Options, progress: Progress, report: Report
) -> None:
    pictures, done = [each for each in files if each.is_picture], 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress.report("Importing pictures", done / len(pictures))
        progress.checkpoint()

    add_images(project, pictures, report, advance)
    videos = [each for each in files if each.is_video]
    every_ms = round(1000 * options.every_seconds) if options.every_seconds else None
    cutting = partial(progress.report, "Cutting videos into frames")
    for number, video in enumerate(videos):
        own_part = between(cutting, number / len(videos), (number + 1) / len(videos))
        own_part(0)
        add_video(project, video, every_ms, report, own_part)
        progress.checkpoint()
    for names in batched({each.gallery for each in pictures} | set(report.galleries)):
        for gallery in project.galleries.filter(name__in=names):
            arrange(gallery)


def _keywords(
    project: Project,
    keys: set[str],
    galleries: set[str],
    matched: Sequence[tuple[str, LabelRow]],
    labels: Labels,
) -> Iterator[tuple[str, LabelRow]]:
    """Of this import's pictures that have no labels yet, unless a row or a sidecar has some."""
    spoken_for = {
        key for key, row in matched if row.finishes or row.answered or not row.predictions
    }
    vocabulary = current_vocabulary(project.pk)
    unlabelled = project.images.filter(revision=0, picture__keywords__isnull=False)
    found = unlabelled.values_list("key", "gallery__name", "picture__keywords")
    for key, gallery, keywords in found if keys or galleries else ():
        if (key in keys or gallery in galleries) and key not in spoken_for:
            try:
                row = LabelRow(key, key, labels.nested(keywords or ()), finishes=False)
                check_against(vocabulary, row)
                yield key, row
            except ValidationError as error:
                labels.notes.append(f"{key}: its keywords are left out. {error.messages[0]}")


def _drop_late_starts(
    project: Project, rows: Sequence[tuple[str, LabelRow]], labels: Labels
) -> None:
    """Starting tags give way to a submission, so after one they would count for nothing."""
    starting = [(key, row) for key, row in rows if row.answered and not row.finishes]
    submitted = project.images.filter(submitted__gt=0).values_list("key", flat=True)
    late = {key for key, _ in starting}.intersection(submitted if starting else ())
    for key, row in starting:
        if key in late:
            row.positive, row.negative = [], []
    if late:
        labels.notes.append(
            f"Starting tags are left out for images that are already submitted or labelled: "
            f"{len(late):,}, such as {min(late)}."
        )


def _note_retired(
    vocabulary: Vocabulary, rows: Sequence[tuple[str, LabelRow]], labels: Labels
) -> None:
    places: dict[str, str] = {}
    for _, row in rows if vocabulary.rules.replaced else ():
        for name in (*row.answered, *row.predictions):
            if _is_retired(vocabulary, name):
                places.setdefault(name, row.place)
    labels.notes += (
        f"{place}: the tag “{name}” is retired, so it counts on no image until it is restored."
        for name, place in places.items()
    )


def _is_retired(vocabulary: Vocabulary, name: str) -> bool:
    return name in vocabulary and vocabulary.id_of(name) in vocabulary.rules.replaced


def _count_labels(
    labels: Labels, rows: Sequence[tuple[str, LabelRow]], vocabulary: Vocabulary, report: Report
) -> None:
    def any_counts(names: Iterable[str]) -> bool:
        return not all(_is_retired(vocabulary, name) for name in names)

    finished = {key for key, row in rows if row.finishes}
    report.labelled = len(finished)
    report.started = len({key for key, row in rows if any_counts(row.answered)} - finished)
    report.predicted = len({key for key, row in rows if any_counts(row.predictions)})
    new = {name_key(name): name for name in names_in(labels, rows) if name not in vocabulary}
    report.new_tags, report.some_new_tags = len(new), list(new.values())[:LISTED_TAGS]


def _apply(
    project: Project,
    labels: Labels,
    rows: Sequence[tuple[int, LabelRow]],
    progress: Progress,
    report: Report,
) -> None:
    job = see_through(commit_labels(project, labels, rows), progress)
    require(not job.error, f"The labels are stored, and applying them must be retried: {job.error}")
    result = job.result or {}
    surplus = set(result["surplus"])
    report.labelled -= len(surplus)
    for image_id, row in rows:
        if image_id in surplus and row.finishes:
            report.complain(
                f"{row.place}: someone has already finished {row.file}. Their tags stand, and "
                "the row is kept as surplus."
            )
    for name in result["unparented"]:
        report.complain(f"“{name}” keeps its place, and is not put under “{labels.parents[name]}”.")

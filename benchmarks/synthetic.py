"""What the benchmarks of size share: a made-up project, seeded in bulk SQL, and a stopwatch.

Each finished image has one submission of ten answers. Tags are as unevenly used as real ones, and
go together by topic. Pictures have rows and vectors of SigLIP's length, but no files.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from tagloom.site.startup import load_django, migrate

if TYPE_CHECKING:
    from tagloom.projects.models import Project

Result = TypeVar("Result")

SLUG, MANAGER = "synthetic", "manager"
SMALL, LARGE = 10_000, 1_000_000
TAGS, TOPICS, PATTERNS, PEOPLE = 500, 100, 4999, 50
YESES, NOES = 4, 6
OVERLAP = 5
GALLERY_SIZE, FEATURE_LENGTH, STEPS = 500, 768, 50


class Timing(NamedTuple):
    wall: float  # seconds
    cpu: float

    def __str__(self) -> str:
        if self.wall >= 1:
            return f"{self.wall:.2f} s ({self.cpu:.2f} s of CPU)"
        return f"{1000 * self.wall:.1f} ms ({1000 * self.cpu:.1f} ms of CPU)"


def timed(work: Callable[..., Result], *arguments: Any) -> tuple[Result, Timing]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments)
    return result, Timing(time.perf_counter() - wall, time.process_time() - cpu)


def median(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def megabytes(field: str = "VmRSS", process: int | str = "self") -> float:
    """A process's resident memory, or with VmHWM its peak, as Linux tells it."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def in_home(home: Path, work: Callable[..., Result], *arguments: Any, database: str = "") -> Result:
    """Run in a fresh process, as a command of the installation in this folder would."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy loads there before `load_django`
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_as_command, home, database, work, *arguments).result()


def _as_command(home: Path, database: str, work: Callable[..., Result], *arguments: Any) -> Result:
    os.environ.update(TAGLOOM_HOME=str(home), DATABASE_URL=database)
    load_django()
    migrate()
    try:
        return work(*arguments)
    finally:
        sys.stdout.flush()


def seeded_home(homes: Path, finished: int) -> Path:
    """A home with that many finished images and some open ones. One that is there is used again.

    Training takes minutes, so only the small project is trained, and others borrow its models.
    """
    home, waiting = homes / str(finished), max(finished // 10, 2000)
    if not (home / "seeded").exists():
        in_home(home, seed, finished, waiting, None if finished == SMALL else small_models(homes))
        (home / "seeded").touch()
    return home


def small_models(homes: Path) -> dict[str, bytes]:
    return in_home(seeded_home(homes, SMALL), _model_files)


def _model_files() -> dict[str, bytes]:
    from django.conf import settings

    rows = project().models.order_by("pk")
    return {row.method: (settings.HOME / "files" / row.file_name).read_bytes() for row in rows}


def project() -> "Project":
    from tagloom.projects.models import Project

    return Project.objects.get(slug=SLUG)


def tag_name(rank: int) -> str:
    """The first is the commonest."""
    return f"tag {rank:03}"


def seed(finished: int, waiting: int, borrowed: dict[str, bytes] | None) -> None:
    """Make the project in an empty installation, with models that count as up to date."""
    from tagloom.engine import files
    from tagloom.projects.models import Project
    from tagloom.suggestions import cooccurrence, fused_training, registry

    if Project.with_deleted.exists():
        raise SystemExit("This installation has other data, or half a seed. Use an empty one.")
    print(f"Seeded {finished + waiting:,} images in {timed(fill, finished, waiting)[1]}")
    if borrowed is None:
        train()
        return
    fused = files.loads(fused_training.Fused, borrowed[fused_training.METHOD])
    fused = replace(fused, results_revision=finished, vectors=finished)
    registry.publish(project().pk, fused_training.METHOD, fused)
    rbm = files.loads(cooccurrence.Cooccurrence, borrowed[cooccurrence.METHOD])
    rbm = replace(rbm, results_revision=finished, images=finished)
    registry.publish(project().pk, cooccurrence.METHOD, rbm)


def train() -> None:
    from tagloom.jobs.kinds import Unwatched
    from tagloom.suggestions.training import retrain

    print(f"Trained in {timed(retrain.work, project(), Unwatched())[1]}")


def fill(finished: int, waiting: int) -> None:
    from django.db import connection, transaction
    from django.utils import timezone

    from tagloom.projects.models import Membership, Project, Revision
    from tagloom.projects.services import create_project
    from tagloom.projects.tags import add_tags
    from tagloom.users.services import create_user

    manager = create_user(MANAGER, admin=True)
    made = create_project(Project(slug=SLUG, name=SLUG), manager)
    add_tags(made, [tag_name(rank) for rank in range(TAGS)], manager)
    people = [create_user(f"person-{number}") for number in range(PEOPLE)]
    Membership.objects.bulk_create(Membership(project=made, user=each) for each in people)
    tag_ids = list(made.tags.order_by("name").values_list("pk", flat=True))
    total, step, now = finished + waiting, -(-(finished + waiting) // STEPS), timezone.now()
    known = {
        "project": made.pk,
        "finished": finished,
        "person": people[0].pk,
        "newest_tag": max(tag_ids),
    }

    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            for pragma in ("journal_mode = OFF", "synchronous = OFF", "foreign_keys = OFF"):
                cursor.execute(f"PRAGMA {pragma}")
            cursor.execute("PRAGMA cache_size = -200000")
        with transaction.atomic():
            _store_patterns(cursor, tag_ids)
            cursor.executemany(
                "INSERT INTO galleries_gallery (id, project_id, name, video, priority)"
                " VALUES (%s, %s, %s, '', 0)",
                [(n, made.pk, f"gallery-{n}") for n in range(1, total // GALLERY_SIZE + 2)],
            )
            for first in range(1, total + 1, step):
                ago = timedelta(days=30) * max(finished - first, 0) / max(finished, 1)
                at = connection.ops.adapt_datetimefield_value(now - ago)
                last = min(first + step - 1, total)
                for statement in STATEMENTS:
                    cursor.execute(statement.format(first=first, last=last, at=at, **known))
                _store_features(cursor, np.arange(first, last + 1))
            Revision.objects.filter(pk=made.pk).update(results=finished, submissions=finished)
            Project.objects.update(extractor=SLUG, feature_length=FEATURE_LENGTH)
            made.jobs.all().delete()  # they would load the image model
        if connection.vendor == "postgresql":
            for table in ("gallery", "picture", "image"):
                _catch_up(cursor, f"galleries_{table}")
            _catch_up(cursor, "annotations_submission")
            cursor.execute("ANALYZE")  # as its autovacuum would have by then
    connection.close()


def add_opinions(count: int) -> None:
    """More people submit each finished image. They go against its first person one time in 11."""
    from django.db import connection, transaction
    from django.db.models import F, Max, Min

    from tagloom.annotations.models import Submission
    from tagloom.projects.models import Project, Revision

    known = Submission.objects.aggregate(last=Max("pk"), person=Min("user"))
    with transaction.atomic(), connection.cursor() as cursor:
        for turn in range(1, count + 1):
            for statement in OPINIONS:
                cursor.execute(statement.format(turn=turn, **known))
        project().images.filter(finished=True).update(submitted=count + 1)
        Project.objects.update(overlap=count + 1)
        Revision.objects.update(rules=F("rules") + 1, submissions=F("submissions") * (count + 1))


def _catch_up(cursor: Any, table: str) -> None:
    cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


def _store_patterns(cursor: Any, tag_ids: list[int]) -> None:
    """The sets of answers that images take turns to have."""
    random, common = np.random.default_rng(0), 1 / np.arange(1, TAGS + 1)
    topics = common * np.where(random.random((TOPICS, TAGS)) < 0.03, 50, 1)
    rows = []
    for number in range(PATTERNS):
        weights = topics[number % TOPICS]
        drawn = random.choice(tag_ids, YESES + NOES, replace=False, p=weights / weights.sum())
        shown = "{" + ", ".join(f'"{tag}": "picture"' for tag in drawn) + "}"
        rows += [(number, at, int(tag), at < YESES, shown) for at, tag in enumerate(drawn)]
    json = "jsonb" if cursor.db.vendor == "postgresql" else "text"
    cursor.execute(
        "CREATE TEMPORARY TABLE pattern (number bigint, place int, tag bigint, value boolean,"
        f" shown {json}, PRIMARY KEY (number, place))"
    )
    cursor.executemany("INSERT INTO pattern VALUES (%s, %s, %s, %s, %s)", rows)


def _store_features(cursor: Any, ids: Any) -> None:
    centres = np.random.default_rng(0).random((TOPICS, FEATURE_LENGTH), np.float32) - 0.5
    noise = np.random.default_rng(ids[0]).random((len(ids), FEATURE_LENGTH), np.float32) - 0.5
    vectors = centres[ids % PATTERNS % TOPICS] + noise
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")
    cursor.executemany(
        "INSERT INTO suggestions_feature (extractor, picture_id, vector) VALUES (%s, %s, %s)",
        [(SLUG, pk, vector.tobytes()) for pk, vector in zip(ids.tolist(), vectors, strict=True)],
    )


_NUMBERS = """WITH RECURSIVE numbers (n) AS (
    SELECT CAST({first} AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"""
_GALLERY = f"((n - 1) / {GALLERY_SIZE} + 1)"
_PATH = f"'gallery-' || {_GALLERY} || '/' || n || '.jpg'"
_ANSWERED = f"""FROM annotations_submission s CROSS JOIN pattern p
    WHERE s.id BETWEEN {{first}} AND {{last}} AND p.number = s.id % {PATTERNS}"""

# An image, its picture and its submission have the same id.
STATEMENTS = [
    f"""INSERT INTO galleries_picture (id, digest, width, height, fingerprint) {_NUMBERS}
    SELECT n, substr(n || '{"f" * 64}', 1, 64), 1600, 1200,
        n * 2654435761 % 2147483647 * (n * 40503 % 2147483629) FROM numbers""",
    f"""INSERT INTO galleries_image (id, project_id, gallery_id, picture_id, path, key, position,
        rank, duty, finished, submitted, newest_tag_id, revision) {_NUMBERS}
    SELECT n, {{project}}, {_GALLERY}, n, {_PATH}, {_PATH}, (n - 1) % {GALLERY_SIZE},
        n * 2654435761 % 1000003 / 1000003.0, '', done = 1, done, done * {{newest_tag}}, done * n
    FROM (SELECT n, CASE WHEN n <= {{finished}} THEN 1 ELSE 0 END AS done FROM numbers) marked""",
    f"""INSERT INTO annotations_submission (id, project_id, image_id, user_id, purpose, imported,
        surplus, shown, odds, active_ms, newest_tag_id, created_at, updated_at)
    SELECT i.id, {{project}}, i.id, {{person}} + i.id / 25 % {PEOPLE}, 'work', FALSE, FALSE,
        p.shown, '{{{{}}}}', 5000 + i.id % 7000, {{newest_tag}}, '{{at}}', '{{at}}'
    FROM galleries_image i CROSS JOIN pattern p WHERE i.id BETWEEN {{first}} AND {{last}}
        AND i.finished AND p.number = i.id % {PATTERNS} AND p.place = 0""",
    f"""INSERT INTO annotations_answer (image_id, user_id, tag_id, value, source, submission_id,
        created_at)
    SELECT s.image_id, s.user_id, p.tag, p.value, 'picture', s.id, s.created_at {_ANSWERED}""",
    f"""INSERT INTO annotations_resultingtag (image_id, tag_id, present, confidence, disputed)
    SELECT s.image_id, p.tag, p.value, 0.9, FALSE {_ANSWERED}""",
]
OPINIONS = [
    f"""INSERT INTO annotations_submission (id, project_id, image_id, user_id, purpose, imported,
        surplus, shown, odds, active_ms, newest_tag_id, created_at, updated_at)
    SELECT id + {{turn}} * {{last}}, project_id, image_id,
        {{person}} + (user_id - {{person}} + {{turn}} * (1 + id % 11)) % {PEOPLE}, purpose,
        imported, surplus, shown, odds, active_ms, newest_tag_id, created_at, updated_at
    FROM annotations_submission WHERE id <= {{last}}""",
    """INSERT INTO annotations_answer (image_id, user_id, tag_id, value, source, submission_id,
        created_at)
    SELECT a.image_id, s.user_id, a.tag_id, a.value != ((a.id * 7 + s.id * {turn}) % 11 = 0),
        a.source, s.id, a.created_at
    FROM annotations_answer a JOIN annotations_submission s
        ON s.id = a.submission_id + {turn} * {last} WHERE a.submission_id <= {last}""",
]

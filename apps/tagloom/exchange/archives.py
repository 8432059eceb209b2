"""A whole project in one zip file: a table for each kind of record, and the original files.

It goes by `projects.ownership`, so a new model is archived unless it is listed as left behind.
"""

import io
import secrets
import zipfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO, Any

import orjson
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Field, Model
from django.utils import timezone

from tagloom.core.chunks import batched, id_chunks
from tagloom.core.sql import insert_rows
from tagloom.core.storage import Save, saving_together
from tagloom.core.validation import require
from tagloom.exchange.containers import DAMAGE, PROJECT_HEADER
from tagloom.exchange.formats.output import Output
from tagloom.exchange.models import Export
from tagloom.galleries.decoding import BadPictureError
from tagloom.galleries.models import Gallery, Image, Picture, stored_name
from tagloom.galleries.pictures import THREADS, digest_of, save_pictures, store_picture
from tagloom.jobs.kinds import Progress
from tagloom.projects.models import LogEntry, Project, Tag
from tagloom.projects.ownership import links, owned_models, rows_of
from tagloom.projects.services import free_slug
from tagloom.projects.signals import project_changed, results_outdated
from tagloom.users.models import User
from tagloom.users.services import create_user, stand_in

VERSION = 1
ROWS_AT_ONCE = 400
# Secrets, work in progress, and what is computed again.
LEFT_BEHIND = {
    *("jobs.job", "dispatch.lease", "dispatch.claim", "dispatch.run", "exchange.import"),
    *("exchange.upload", "webhooks.webhook", "webhooks.delivery", "suggestions.trainedmodel"),
    *("quality.suspicion", "console.summary"),
}
OF_THIS_SERVER = ("encoder_folder", "extractor", "reference_token", "reference_url", "digest")
# JSON objects whose keys are ids.
KEYED = {
    ("annotations.submission", "shown"): Tag,
    ("annotations.submission", "odds"): Tag,
    ("annotations.weighing", "voters"): User,
    ("quality.agreement", "of_tags"): Tag,
}


def _models() -> list[type[Model]]:
    return [model for model in owned_models() if model._meta.label_lower not in LEFT_BEHIND]


def _table(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def write_archive(project: Project, out: Output, progress: Progress) -> None:
    """Rows are written before those that they refer to, so work can go on meanwhile."""
    users: set[int] = set()
    pictures: set[int] = set()
    for number, model in enumerate(reversed(_models())):
        progress.report("Writing the records", number / len(_models()))
        people = [link.attname for link in links(model) if link.related_model is User]
        with out.file(_table(model)) as file:
            for ids in id_chunks(rows_of(model, project.pk), 5000):
                for row in model._base_manager.filter(pk__in=ids).order_by("pk").values():
                    if model is Export and not (row["name"] and row["sha256"]):
                        continue
                    users.update(row[name] for name in people)
                    pictures.update([row["picture_id"]] if model is Image else [])
                    kept = {name: row[name] for name in row if name not in OF_THIS_SERVER}
                    file.write(orjson.dumps(kept, option=orjson.OPT_APPEND_NEWLINE))
    header: dict[str, Any] = {"version": VERSION, "users": [], "pictures": []}
    for ids in batched(users - {None}):
        header["users"] += User.objects.filter(pk__in=ids).values_list(
            "pk", "username", "is_active"
        )
    for ids in batched(sorted(pictures)):
        progress.report("Copying the pictures", len(header["pictures"]) / len(pictures))
        for picture in Picture.objects.filter(pk__in=ids).order_by("pk"):
            header["pictures"].append(picture.pk)
            _copy_out(picture.file_name("original"), f"pictures/{picture.pk}", out)
    for digest in set(project.galleries.exclude(video="").values_list("video", flat=True)):
        for name in (stored_name(version, digest) for version in ("original", "preview")):
            _copy_out(name, f"videos/{name}", out)
    for export in project.exports.exclude(name="").exclude(sha256=""):
        _copy_out(export.file_name, f"versions/{export.pk}", out)
    out.write(PROJECT_HEADER, orjson.dumps(header))


def _copy_out(stored: str, name: str, out: Output) -> None:
    with default_storage.open(stored) as file:
        out.copy(name, file)


def read_archive(file: IO[bytes], slug: str, progress: Progress, *, same_people: bool) -> Project:
    """Make a new project of it. An archive is trusted, so this is for administrators.

    Someone whose name is free here gets an account with no password. Where it is taken, their work
    goes to a stand-in, unless these are the `same_people`.
    """
    require(not Project.with_deleted.filter(slug=slug), f"There is a project “{slug}” already.")
    try:
        with zipfile.ZipFile(file) as archive:
            require(
                PROJECT_HEADER in archive.namelist(), "This is not an archive of a Tagloom project."
            )
            header = orjson.loads(archive.read(PROJECT_HEADER))
            require(header["version"] <= VERSION, "This archive is from a newer Tagloom.")
            return _Loader(archive, slug, progress).load(header, same_people)
    except (*DAMAGE, KeyError, BadPictureError) as error:
        raise ValidationError(f"The archive is damaged ({error!r}).") from error


class _Loader:
    def __init__(self, archive: zipfile.ZipFile, slug: str, progress: Progress) -> None:
        self.archive, self.slug, self.progress = archive, slug, progress
        self.ids: defaultdict[Any, dict[int, int]] = defaultdict(dict)  # new by old, for each model
        self.tag_ids: list[int] = []  # the old ones, ascending
        self.referred_to = {link.related_model for model in _models() for link in links(model)}

    def load(self, header: dict[str, Any], same_people: bool) -> Project:
        self._load_pictures(header["pictures"])
        for old, name, is_active in header["users"]:
            known = User.objects.filter(username__iexact=name).first()
            if not (known and same_people):
                known = create_user(name) if is_active and not known else stand_in(name)
            self.ids[User][old] = known.pk
        for number, model in enumerate(_models()):
            self.progress.report("Reading the records", number / len(_models()))
            self._load_table(model)
        project = Project.with_deleted.get(pk=next(iter(self.ids[Project].values())))
        self._load_files(project)
        with transaction.atomic():
            project.slug, project.deleted_at = self.slug or project.slug, None
            project.full_clean()
            project.save()
            project.invitations.update(expires_at=timezone.now())
            project.memberships.filter(user__is_active=False).delete()
            LogEntry.add(project.pk, None, "Made the project from an archive")
            # Work that came while the archive was written may be in it in part.
            results_outdated.send(None, project_id=project.pk)
        project_changed.send(None, project_id=project.pk)
        return project

    def _load_pictures(self, old_ids: list[int]) -> None:
        for chunk in batched(old_ids, 100):
            self.progress.report("Reading the pictures", len(self.ids[Picture]) / len(old_ids))
            with saving_together() as save, ThreadPoolExecutor(THREADS) as pool:
                made = list(pool.map(partial(self._store_picture, save), chunk))
            with transaction.atomic():
                saved = save_pictures(made)
            self.ids[Picture] |= {o: saved[p.digest] for o, p in zip(chunk, made, strict=True)}

    def _store_picture(self, save: Save, old_id: int) -> Picture:
        content = self.archive.read(f"pictures/{old_id}")
        return store_picture(content, digest_of(content), save)

    def _rows(self, model: type[Model]) -> Iterator[dict[str, Any]]:
        if _table(model) in self.archive.namelist():  # an older archive lacks newer tables
            with self.archive.open(_table(model)) as file:
                yield from map(orjson.loads, io.BufferedReader(file))  # type: ignore[type-var]

    def _load_table(self, model: type[Model]) -> None:
        fields = {f.attname: f for f in model._meta.concrete_fields if f.attname != "id"}
        for rows in batched(self._rows(model), ROWS_AT_ONCE):
            values = [self._values(model, fields, row) for row in rows]
            with transaction.atomic():
                if model in self.referred_to or model is Export:
                    made = model._base_manager.bulk_create(model(**each) for each in values)
                    self.ids[model] |= {r["id"]: new.pk for r, new in zip(rows, made, strict=True)}
                else:
                    insert_rows(model, list(fields), ([each[n] for n in fields] for each in values))
        if model is Tag:
            self.tag_ids, tags = sorted(self.ids[Tag]), self.ids[Tag]
            for row in self._rows(Tag):
                if own := {n: tags[row[n]] for n in ("parent_id", "merged_into_id") if row[n]}:
                    Tag.objects.filter(pk=tags[row["id"]]).update(**own)

    def _values(
        self, model: type[Model], fields: dict[str, "Field[Any, Any]"], row: dict[str, Any]
    ) -> dict[str, Any]:
        values, label = {}, model._meta.label_lower
        for name, field in fields.items():
            if name not in row:  # it is of this server, or newer than the archive
                values[name] = field.get_default()
                continue
            value, keyed = row[name], KEYED.get((label, name))
            if field.related_model:
                known = self.ids[field.related_model]
                value = known.get(value) if field.null else known[value]
                value = None if field.related_model in (model, Project) and field.null else value
            elif keyed:
                value = {
                    self.ids[keyed][int(k)]: v
                    for k, v in value.items()
                    if int(k) in self.ids[keyed]
                }
            elif name == "newest_tag_id":
                older = bisect_right(self.tag_ids, value)
                value = self.ids[Tag][self.tag_ids[older - 1]] if older else 0
            values[name] = value if field.related_model else field.to_python(value)
        if "digest" in fields:
            values["digest"] = secrets.token_hex(32)  # of a secret that nobody has
        if model is Project:  # in the bin until it is whole
            values |= {"slug": free_slug(values["slug"]), "deleted_at": timezone.now()}
        return values

    def _load_files(self, project: Project) -> None:
        videos = Gallery.objects.filter(project=project).exclude(video="")
        for digest in set(videos.values_list("video", flat=True)):
            for name in (stored_name(version, digest) for version in ("original", "preview")):
                self._copy_in(f"videos/{name}", name)
        for old, new in self.ids[Export].items():
            self._copy_in(f"versions/{old}", Export(pk=new, project=project).file_name)

    def _copy_in(self, name: str, stored: str) -> None:
        with self.archive.open(name) as file:
            default_storage.save(stored, File(file))

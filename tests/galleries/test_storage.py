import os
from pathlib import Path

import pytest
from django.core.files.base import ContentFile

from tagloom.core.storage import saving_together
from tagloom.site import storage
from tagloom.site.storage import DRAFTS, FEW_FILES, SMALL_BYTES, DurableStorage


def files_in(folder):
    return sorted(str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file())


@pytest.mark.parametrize("count", [1, 2 * FEW_FILES])
@pytest.mark.parametrize("size", [10, SMALL_BYTES + 1])
def test_a_file_is_synced_before_it_gets_its_name_and_its_folders_after(
    tmp_path, monkeypatch, count, size
):
    synced, sync = {}, storage._sync

    def watch(paths):
        sync(paths)
        synced.update({Path(each).stat().st_ino: (tmp_path / "a/0/f").exists() for each in paths})

    monkeypatch.setattr(storage, "_sync", watch)
    with DurableStorage(tmp_path).batch() as save:
        for number in range(count):
            save(f"a/{number}/f", ContentFile(bytes([number]) * size))
    assert files_in(tmp_path) == sorted(f"a/{number}/f" for number in range(count))
    for number in range(count):
        file = tmp_path / f"a/{number}/f"
        assert file.read_bytes() == bytes([number]) * size
        named = [synced[each.stat().st_ino] for each in (file, *file.parents[:3])]
        assert named == [False, True, True, True]


def test_a_batch_that_fails_leaves_what_was_there(tmp_path):
    files = DurableStorage(tmp_path)
    files.save("a", ContentFile(b"old"))

    def write_and_fail():
        with files.batch() as save:
            save("a", ContentFile(bytes(SMALL_BYTES + 1)))
            save("b", ContentFile(b"new"))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_fail()
    assert (files_in(tmp_path), (tmp_path / "a").read_bytes()) == (["a"], b"old")


def test_drafts_that_a_killed_process_left_go_after_a_day(tmp_path):
    (tmp_path / DRAFTS).mkdir()
    for name in ("old", "new"):
        (tmp_path / DRAFTS / name).touch()
    os.utime(tmp_path / DRAFTS / "old", (0, 0))
    DurableStorage(tmp_path).save("a", ContentFile(b""))
    assert files_in(tmp_path) == [f"{DRAFTS}/new", "a"]


def test_a_storage_without_batches_has_every_file_at_the_end_or_says_why_not(settings, tmp_path):
    plain = {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    settings.STORAGES = {"default": plain | {"OPTIONS": {"location": tmp_path}}}
    with saving_together() as save:
        for name in "abcdefghijkl":
            save(name, ContentFile(b""))
    assert files_in(tmp_path) == list("abcdefghijkl")
    with pytest.raises(FileExistsError), saving_together() as save:
        save("a/in a file", ContentFile(b""))

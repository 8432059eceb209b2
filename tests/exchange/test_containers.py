import io
import stat
import tarfile
import zipfile

import pytest

from tagloom.exchange import containers
from tests.support.data import import_files, make_project, photo


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def tarred(files, mode="w:gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, member in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(member, str):
                info.type, info.linkname, member = tarfile.SYMTYPE, member, b""
            info.size = len(member)
            archive.addfile(info, io.BytesIO(member))
    return content.getvalue()


@pytest.fixture
def project(db):
    return make_project(images=0)


def paths(project):
    return sorted(project.images.values_list("path", flat=True))


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar.gz", tarred)])
def test_an_archive_is_read_in_place_and_cannot_reach_outside(project, name, pack):
    good = {"é/1.jpg": photo(), "./2.jpg": photo(), "__MACOSX/._1.jpg": b"", "Thumbs.db": b""}
    bad = {"../up.jpg": photo(), "/root.jpg": photo(), "a\\..\\..\\b.jpg": photo(), "in.zip": b""}
    report = import_files(project, {f"trip/{name}": pack(good | bad)})
    assert paths(project) == ["trip/2.jpg", "trip/é/1.jpg"]
    assert [problem.split(": ")[1] for problem in report.problems] == list(bad)


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_a_zips_accented_names_are_read_as_windows_and_macos_write_them(project, encoding):
    name = "é.jpg".encode(encoding)
    content = zipped({(stand_in := "x" * len(name)): photo()}).replace(stand_in.encode(), name)
    import_files(project, {"a.zip": content})
    assert paths(project) == ["é.jpg"]


def test_links_in_archives_are_not_followed(project, tmp_path):
    (tmp_path / "private.jpg").write_bytes(photo())
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    target = str(tmp_path / "private.jpg")
    report = import_files(
        project, {"a.zip": zipped({link: target}), "b.tar": tarred({"l.jpg": target}, "w")}
    )
    assert ["it is a link" in problem for problem in report.problems] == [True, True]
    assert paths(project) == []


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tgz", tarred)])
def test_an_archive_that_unpacks_without_measure_is_refused(project, monkeypatch, name, pack):
    monkeypatch.setattr(containers, "ALWAYS_ALLOWED_BYTES", 0)
    report = import_files(project, {name: pack({"a.jpg": bytes(20_000_000)}), "b.jpg": photo()})
    assert "times its size" in report.problems[0]
    assert paths(project) == ["b.jpg"]


def test_svg_and_html_are_never_served(project, manager):
    page = b"<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>"
    report = import_files(project, {"a.svg": page, "b.jpg": page, "c.jpg": photo() + page})
    assert (paths(project), len(report.problems)) == (["c.jpg"], 1)
    image = project.images.get()
    assert b"script" not in manager.client.get(image.display_url).content
    original = manager.call("get", f"images/{image.pk}/original/")
    assert original["Content-Type"] == "application/octet-stream"
    assert original["Content-Disposition"].startswith("attachment")


def test_a_manager_reaches_only_the_s3_prefixes_that_the_operator_lists(manager, settings):
    settings.IMPORT_PREFIXES = ["s3://photos/shared"]
    for prefix, status in [
        ("s3://photos/shared/a", 202),
        ("s3://photos/shared-not", 400),
        ("s3://own", 400),
    ]:
        body = {"s3_prefix": prefix, "more": True}
        assert (
            manager.call("post", "projects/zoo/imports/", body, format="multipart").status_code
            == status
        )
